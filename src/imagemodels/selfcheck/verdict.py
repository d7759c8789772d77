"""Run a test on a student's answer, and say how it went."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import wraps
from typing import Any

import torch

from imagemodels.selfcheck.compare import Wrong


@dataclass(frozen=True)
class Verdict:
    """The outcome of a check. It is true if the answer is right."""

    message: str
    answer: Any

    def __bool__(self) -> bool:
        return self.message == "Right."

    def otherwise(self, fallback: Any) -> Any:
        """The student's answer if it is right, and ``fallback`` if not."""
        if not self:
            print("Until it is right, the lab goes on with a stand-in.")
        return self.answer if self else fallback

    def _ipython_display_(self) -> None:
        """The message has been printed already."""


def selfcheck(test: Callable[..., None]) -> Callable[..., Verdict]:
    """Make a check from a test that raises ``Wrong``. An answer is not
    attempted if it is ``...`` or raises ``NotImplementedError``."""

    @wraps(test)
    def check(*answers: Any) -> Verdict:
        message = _judge(test, answers)
        print(message)
        return Verdict(message, answers[0])

    return check


def _judge(test: Callable[..., None], answers: tuple[Any, ...]) -> str:
    if any(answer is ... for answer in answers):
        blank = all(answer is ... for answer in answers)
        return "Not attempted." + ("" if blank else " A part is still `...`.")
    try:
        with torch.random.fork_rng(devices=[]):  # leave the page's seed alone
            torch.default_generator.manual_seed(0)
            test(*answers)
    except NotImplementedError:
        return "Not attempted."
    except Wrong as fault:
        return f"Wrong. {str(fault)[0].upper()}{str(fault)[1:]}."
    except Exception as error:  # whatever the student's code may raise
        return f"Wrong. Trying it raised {type(error).__name__}: {error}"
    return "Right."
