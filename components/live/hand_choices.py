"""Convert a viewer's clicks on arms to a scenario's `choices`."""

from bandit_core.errors import InputError
from bandit_core.formatting import quote_value
from bandit_core.settings.validators import IntegerValidator
from bandit_core.simulation.run import Run
from bandit_core.simulation.scenario import MAX_CHOICE_COUNT, MAX_ROUND_COUNT, Scenario

CHOICE_SETTING = "choose"  # the key in `FrameRequest.settings`, as in js/playback.js


def apply_hand_choices(scenario: Scenario, text: str) -> Scenario:
    """Return `scenario` with the clicks in `text`, which is "round:arm,round:arm…".

    A click plays `arm` after `round`. Earlier rounds keep their arms, including those that the
    policy chose, and later choices are discarded. Applying the same `text` again changes nothing.
    """
    if scenario.fresh_arms:
        raise InputError("Arms that are redrawn in every round cannot be chosen by hand.")
    for click in text.split(","):
        round_text, _, arm_text = click.partition(":")
        try:
            click_round = IntegerValidator(0, MAX_ROUND_COUNT).parse_value(round_text)
            arm = IntegerValidator(0, scenario.arms - 1).parse_value(arm_text)
        except ValueError:
            raise InputError(f"A choice must be round:arm; got {quote_value(click)}.") from None
        if click_round >= MAX_CHOICE_COUNT:
            raise InputError(
                f"Arms can be chosen by hand in the first {MAX_CHOICE_COUNT:,} rounds only. "
                "Press Reset, then choose."
            )
        scenario = scenario.copy_with(choices=(*_list_played_arms(scenario, click_round), arm))
    return scenario


def _list_played_arms(scenario: Scenario, round_count: int) -> list[int]:
    if round_count <= len(scenario.choices):
        return list(scenario.choices[:round_count])
    run = Run(scenario)
    return [run.step()[0] for _ in range(round_count)]
