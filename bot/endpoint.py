"""Where the model is: a server that speaks the Messages API."""

from typing import Literal

from msgspec import Struct


class Endpoint(Struct, frozen=True):
    """A server, and how much can be asked of it.

    | kind    | is                                      | can                                    |
    |---------|-----------------------------------------|----------------------------------------|
    | claude  | Claude, or the server that was set      | do everything                          |
    | capable | a local model of a few billion weights  | use tools and judge, but not see files |
    | tiny    | a local model for a quick try           | only answer a short prompt             |
    """

    base_url: str
    api_key: str
    model: str
    cheap_model: str
    kind: Literal["claude", "capable", "tiny"]
