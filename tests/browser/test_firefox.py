from bandit_core import Run, Scenario
from bandit_core.formatting import format_compact
from tests.support import harness
from tests.support.firefox import launch_firefox

ROUND_SCRIPT = "+document.querySelector('.bs-position')?.textContent.replace(/\\D/g, '')"
ARROW_RIGHT = "\ue014"


def test_firefox_draws_adjusts_and_plays_run(require_program, tmp_path):
    executable = require_program("firefox-esr", "firefox")
    run = Run(Scenario(seed=5))
    run.seek(300)
    with harness.start_dashboard() as (url, _), launch_firefox(executable, tmp_path) as tab:
        tab.open_url(f"{url}/?seed=5&round=300")
        tab.wait_until(f"{ROUND_SCRIPT} === 300 && document.querySelector('.js-line')")
        metrics = tab.evaluate_script("document.querySelector('.bs-metrics').textContent")
        assert format_compact(run.frame().regret) in metrics

        tab.evaluate_script("document.querySelector('[type=range][aria-label^=λ]').focus()")
        tab.press_key(ARROW_RIGHT)
        tab.wait_until("location.search.includes('lam=')")
        tab.evaluate_script("document.activeElement.blur()")
        tab.press_key(" ")
        tab.wait_until(f"{ROUND_SCRIPT} > 320")
