"""From gaze on a shot to interest in it: the paper's SVM, our default, and the baselines."""
