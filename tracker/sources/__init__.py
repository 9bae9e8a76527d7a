"""Eye trackers and their stand-ins, behind one interface."""
