from tests.dialogues.conftest import app, clock, home, no_waiting_between_tries

__all__ = ["app", "clock", "home", "no_waiting_between_tries"]
