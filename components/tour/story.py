"""The tour's scenes, as data. Captions are templates that `caption_values.py` fills."""

from dataclasses import dataclass, field
from typing import Any, Literal

from bandit_core.simulation.scenario import Scenario

OFFERS = {
    "Discount": (1, 0),
    "Free shipping": (0, 1),
    "A bit of both": (0.6, 0.6),
    "Discount + fee": (0.7, -0.5),
}
SHOP = Scenario(
    theta=(0.3, 0.8),
    arm_vectors=tuple(OFFERS.values()),
    arm_names=tuple(OFFERS),
    feature_names=("discount", "free shipping"),
    noise=0.5,
)
LAST_VISITOR, SAMPLE_ROWS = 2000, 40_000
CANDIDATE_OFFER, CONTROL_OFFER = "Free shipping", "No offer"  # arms of the sample log


@dataclass(frozen=True)
class SceneVariant:
    """A toggle button that applies `changes` to its scene's scenario."""

    label: str
    changes: dict[str, Any]
    seed_reason: str = ""  # why its seed was selected, which a note discloses


@dataclass(frozen=True)
class Scene:
    title: str
    caption: str
    panels: tuple[str, ...]
    prompt: str
    maths: str  # Markdown; the only field that may contain symbols
    variants: tuple[SceneVariant, ...] = ()
    changes: dict[str, Any] = field(default_factory=dict)
    seed_reason: str = ""
    round: int = 0
    playing: bool = True
    viewport_margin: float = 1.5  # a larger margin lets the ellipse grow within fixed axes
    controls: Literal["offers", "sliders"] | None = None
    uses_log: bool = False

    def create_scenario(self, variant: SceneVariant | None = None) -> Scenario:
        return SHOP.copy_with(**self.changes | (variant.changes if variant else {}))


SCENES = (
    Scene(
        "We don’t know what works",
        "A shop shows each visitor one offer, and wants to know what a discount and free "
        "shipping add to the basket. The ellipse is every answer that is still plausible: after "
        "{visitors}, free shipping adds between {shipping_low} and {shipping_high}.",
        ("ellipse",),
        "Press Play. The star is the true answer, which the shop never sees.",
        r"In round $t$, a visitor sees the offer $A_t$, which earns $\langle\theta^*, A_t\rangle$ "
        r"plus noise. The star is $\theta^*$. With $V_t = \lambda I + \sum A_s A_s^\top$ and the "
        r"ridge estimate $\hat\theta_t$, the ellipse is "
        r"$\{\theta : \|\theta - \hat\theta_t\|_{V_t} \le \rho_t\}$.",
        playing=False,
    ),
    Scene(
        "Each visitor squeezes the ellipse",
        "You run the shop. A discount squeezes the ellipse from the sides, and free shipping from "
        "above and below. Repeating one offer teaches less and less. {picks}",
        ("lagged ellipses", "picker"),
        "Pick the next visitor’s offer.",
        r"A visitor adds $A A^\top$ to $V$, which multiplies $\det V$ by $1 + \|A\|^2_{V^{-1}}$. "
        r"The ellipse’s area is $\pi\rho^2/\sqrt{\det V}$, and Live plots $\log\det V$.",
        playing=False,
        controls="offers",
    ),
    Scene(
        "Optimism chooses what to try",
        "The shop {choosing}, and next that is “{offer}”. Not knowing the best offer has cost "
        "{regret} over {visitors}.",
        ("choice", "regret"),
        "See what can happen without optimism.",
        r"LinUCB plays the $a$ that maximises $\langle a, \hat\theta\rangle + "
        r"\rho\,\|a\|_{V^{-1}}$, the best that $a$ does anywhere in the ellipse. The greedy "
        "rule drops the second term: it often wins, and sometimes never recovers.",
        (SceneVariant("Trust the best guess alone", {"policy": "greedy"}),),
        {"seed": 10},
        seed_reason="trusting the best guess alone goes wrong in it",
    ),
    Scene(
        "The promise holds at every moment",
        "The shop is {confidence} sure that the star never leaves the ellipse. It can leave only "
        "if bad luck reaches the dashed limit, which happens in at most {delta} of shops, however "
        "long they watch. {luck}",
        ("ellipse", "z"),
        "Visit one of the rare unlucky shops.",
        r"Bad luck, on a logarithmic scale, is $Z_s = \exp\left(\|S_s\|^2_{V_s^{-1}} / 2R^2\right) "
        r"\sqrt{\lambda^d / \det V_s}$ with $S_s = \sum A\eta$: a nonnegative supermartingale that "
        r"starts at 1. By Ville’s inequality it ever reaches the limit $1/\delta$ with probability "
        r"at most $\delta$.",
        (SceneVariant("An unlucky shop", {"seed": 329}, "its bad luck reaches the limit"),),
    ),
    Scene(
        "The classical way allows only one look",
        "The smaller, dashed ellipse is the classical one; {classical}. Checked after each of "
        "{last} visitors, it lost the star in {classical_misses} of {shops} simulated shops, and "
        "ours in {our_misses}.",
        ("both ellipses", "distance"),
        "Visit a shop where the classical ellipse gets away with it.",
        r"The classical radius is $R\sqrt{\chi^2_{d,\,1-\delta}}$. It stays fixed, while the "
        "error, measured in standard errors, passes any fixed level sooner or later.",
        (SceneVariant("A luckier shop", {"seed": 1}, "both ellipses keep its star"),),
        {"seed": 111},
        seed_reason="the classical ellipse loses its star",
    ),
    Scene(
        "The promise has a price",
        "Being surer, allowing for bigger effects, and starting out more sceptical all widen the "
        "ellipse. After {visitors}, the shop is {confidence} sure that free shipping adds "
        "{shipping_estimate}, give or take {shipping_half_width}.",
        ("ellipse",),
        "Drag a slider, or jump to an extreme.",
        r"The sliders are $1 - \delta$, the bound $m_2$ on $\|\theta^*\|$, and $\lambda$, in "
        r"$\rho_t = \sqrt{\lambda}\, m_2 + R\sqrt{2\log(1/\delta) + \log(\det V_t / \lambda^d)}$. "
        r"The first term pays for the pull towards zero, and the second for the noise. Offers are "
        "drawn uniformly here, so that the sliders do not change the data.",
        (
            SceneVariant("99.99% sure", {"delta": 1e-4}),
            SceneVariant("Effects up to €3", {"m2": 3}),
            SceneVariant("Very sceptical", {"lam": 20}),
        ),
        {"policy": "uniform"},
        round=200,
        playing=False,
        viewport_margin=2.15,
        controls="sliders",
    ),
    Scene(
        "A false assumption voids the promise",
        "The shop assumes that baskets vary by about {assumed_noise}, and here they vary by "
        "{true_noise}. {inside}",
        ("ellipse", "z"),
        "Make the assumption true again.",
        r"The theorem needs $R$-sub-Gaussian noise and $\|\theta^*\| \le m_2$. With more noise "
        r"than $R$, $Z$ is no supermartingale and the ellipse is too small.",
        (SceneVariant("Calmer visitors", {"true_noise": None}),),
        {"true_noise": 2},
    ),
    Scene(
        "It ends in a decision",
        "A real shop has no star, only a record of who bought. After {visitors}, {decision} {lift}",
        ("decision", "lift"),
        "Drag the timeline. The promise holds however often you look.",
        "Each bar bounds the difference between two offers’ rates, on visitors who came at about "
        "the same time. It comes from a mixture of supermartingales, and the bars of all pairs "
        r"hold together, at all times, with probability $1 - \delta$. The lift divides a "
        "difference by the rate without an offer, and allows for the doubt in that rate too.",
        round=1000,
        uses_log=True,
    ),
)
