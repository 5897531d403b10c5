"""The error that invalid input raises."""

from string.templatelib import Template

from .messages import Message


class InputError(ValueError):
    """A setting, file or row that the user gave is invalid.

    Attributes:
        message: The cause. Front ends show it through `render_message`.
        setting: The Python name of the setting at fault, or None if no single setting is.
        value: The value given for that setting.
    """

    def __init__(
        self, message: str | Template, *, setting: str | None = None, value: object = None
    ) -> None:
        self.message, self.setting, self.value = Message(message), setting, value
        super().__init__(self.message)
