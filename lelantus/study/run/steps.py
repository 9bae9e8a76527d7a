"""What a participant has done, as their recording tells it, and what is therefore still to do."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from lelantus.session.recording import Recording
from lelantus.session.task import Task
from lelantus.session.timeline import Trial, read_trials
from lelantus.study.enrolment import Enrolment
from lelantus.study.protocol import Question

StepKind = Literal[
    "consent",
    "welcome_back",
    "starting",
    "questions",
    "instructions",
    "calibration",
    "drift",
    "topic",
    "search",
    "saving",
    "over",
]
Answers = Mapping[str, int | str | None]


@dataclass(frozen=True, eq=False)
class Step:
    kind: StepKind
    task: Task | None = None
    questionnaire: str = ""
    questions: tuple[Question, ...] = ()

    @property
    def trial(self) -> int | None:
        return self.task.trial if self.task else None

    def unanswered(self, answers: Answers) -> list[Question]:
        return [each for each in self.questions if each.required and answers.get(each.id) in (None, "")]


@dataclass(frozen=True)
class Done:
    consented: bool = False
    answered: frozenset[tuple[str, int | None]] = frozenset()
    """Each questionnaire, with its trial."""
    trials: dict[int, Trial] = field(default_factory=dict)


def read_done(path: Path) -> Done:
    if not path.exists():
        return Done()
    recording = Recording(path)
    trials = {trial.number: trial for trial in read_trials(recording)}
    for trial in trials.values():
        if not trial.end_reason:
            trial.layouts = [
                each for each in recording.layouts() if trial.start_ms <= each.t_ms <= trial.end_ms
            ]
    return Done(
        bool(recording.events(["consent"])),
        frozenset((each.data["questionnaire"], each.data["trial"]) for each in recording.events(["answers"])),
        trials,
    )


def remaining_steps(enrolment: Enrolment, done: Done, calibrated: bool) -> list[Step]:
    """If the participant is `calibrated` and has not left the chair, a drift check will do."""
    protocol, steps = enrolment.protocol, []

    def ask(questionnaire: str, task: Task | None = None) -> None:
        questions = getattr(protocol.questionnaires, questionnaire)
        step = Step("questions", task, questionnaire, questions)
        if questions and (questionnaire, step.trial) not in done.answered:
            steps.append(step)

    ask("before")
    if not done.trials and not calibrated:
        steps.append(Step("instructions"))
    check: StepKind | None = "drift" if calibrated else "calibration"
    for task in enrolment.tasks:
        if task.trial not in done.trials or not done.trials[task.trial].end_reason:
            # The mouse is always right, and a replay follows no target.
            if check and enrolment.kind == "real":
                steps.append(Step(check))
            steps += [Step("topic", task), Step("search", task)]
            check = "drift" if protocol.calibration.drift_check else None
        if not task.tutorial:
            ask("after_topic", task)
    ask("end")
    return steps
