import pytest

from bandit_core import Run, Scenario
from components.charts.projection_state import ProjectionState, get_coordinate_names


@pytest.mark.parametrize(
    ("selections", "expected_indices"),
    [
        ({"x": 6}, [6, 1, 2]),
        ({"y": 8}, [0, 8, 2]),
        ({"x": 1}, [1, 0, 2]),
        ({"x": 2}, [2, 1, 0]),
        ({"x": 6, "y": 6, "z": 99}, [6, 1, 2]),
    ],
)
def test_selection_changes_another_axis_only_if_it_takes_its_coordinate(
    selections, expected_indices
):
    projection, frame = ProjectionState(), Run(Scenario(d=10)).frame()
    projection.update_directions(frame, selections, get_coordinate_names(10), range(10), force=True)
    assert projection.directions.argmax(axis=0).tolist() == expected_indices
    assert [dropdown.selected for dropdown in projection.dropdowns[1:]] == expected_indices
