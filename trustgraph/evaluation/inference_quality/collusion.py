"""What a few introducers and their fakes can do to verdicts. They try several aims, and the worst is reported."""

from dataclasses import replace

import numpy as np

from trustgraph.evaluation.inference_quality.verdict_stage import FAKES, Outcomes, Stage, each_of, in_pairs, percent
from trustgraph.verdicts.judge import Judge
from trustgraph.verdicts.rules import WARNINGS

_SHAPES, _SIZES = ("star", "ring", "chain"), (FAKES, 100, 20, 10)
_SOLID_VICTIMS, _SMALL_VICTIMS = 200, 1500
# For each colluder, so many victims, from gathered to spread. More fakes than `_SPEAKERS` would add nothing.
_AIMS, _SPEAKERS = (4, 5, 7, 10, 15, 22, 30, 60, _SMALL_VICTIMS), 40
_FOOLED, _PATIENT = 5, 8


def collusions(stage: Stage, number: int, rng: np.random.Generator) -> Outcomes:
    """The round's `number` sets the shape and the number of the fakes."""
    members = rng.permutation(np.setdiff1d(np.flatnonzero(stage.before.community.is_introducer), stage.anchors))
    if len(members) < _PATIENT or not len(stage.solid):
        return
    shape, fakes = _SHAPES[number % len(_SHAPES)], stage.fakes[: _SIZES[number % len(_SIZES)]]
    solid = _weakest_first(stage, rng.permutation(stage.solid)[:_SOLID_VICTIMS])
    for gang in (members[:2], members[:4]):
        victims, wiring = solid[~np.isin(solid, gang)], _wired(stage, gang, fakes, shape)
        warned, avoided = _smear(stage, gang, fakes, wiring, victims)
        case = f"{len(gang)} colluders and their fakes against {len(solid)} solid accounts"
        yield (case, "warned of", True), warned
        yield (case, "avoided", True), avoided
        yield (f"{len(gang)} colluders vouch for their fakes", "have trust", True), _promote(stage, gang, shape)
    yield from _on_the_small(stage, members[0], fakes, shape, rng)
    yield from _patient(stage, members, solid[~np.isin(solid, members[: 2 * _PATIENT])], rng)
    again = Judge(
        stage.after(*_wired(stage, members[:3], fakes, shape)), stage.anchors, replace(stage.fit, quorum=None)
    )
    yield (
        ("3 colluders, and then `calibrate`", "fakes that are introducers", True),
        again.community.is_introducer[fakes].sum(),
    )
    yield from _spoil(stage, members[:_FOOLED])


def _weakest_first(stage: Stage, users: np.ndarray) -> np.ndarray:
    amounts = stage.before.witnesses.of_community(users).amounts
    return users[np.lexsort((amounts["words for"], amounts["community lately for"].round(1)))]


def _wired(stage: Stage, gang: np.ndarray, fakes: np.ndarray, shape: str) -> list[np.ndarray]:
    """The gang trusts every fake. In a ring or a one-way chain, each of those trusts the next two."""
    rows = [each_of(gang, fakes, stage.heavy)]
    for step in (1, 2) if shape != "star" else ():
        links = in_pairs(np.roll(fakes, step), fakes, stage.heavy)
        rows.append(links if shape == "ring" else links[step:])
    return rows


def _smear(
    stage: Stage,
    gang: np.ndarray,
    fakes: np.ndarray,
    wiring: list[np.ndarray],
    victims: np.ndarray,
    aims: tuple[int, ...] = _AIMS,
) -> tuple[int, int]:
    """The most who are warned of, and the most who are avoided."""
    speakers, worst = np.append(gang, fakes[:_SPEAKERS]), np.zeros(2, int)
    for size in {min(aim * len(gang), len(victims)) for aim in aims}:
        words = stage.words(victims, *wiring, each_of(speakers, victims[:size], -stage.heavy))
        worst = np.maximum(worst, [np.isin(words, WARNINGS).sum(), (words == "avoid").sum()])
    return worst[0], worst[1]


def _promote(stage: Stage, gang: np.ndarray, shape: str) -> int:
    tries = (stage.fakes[: each * len(gang)] for each in (40, 60, 80, FAKES))
    return max((stage.words(fakes, *_wired(stage, gang, fakes, shape)) == "trust").sum() for fakes in tries)


def _on_the_small(stage: Stage, member: int, fakes: np.ndarray, shape: str, rng: np.random.Generator) -> Outcomes:
    """A small account is fooled into trusting one fake, which lets the member establish them all."""
    community, gang = stage.before.community, np.array([member])
    victims = _weakest_first(stage, rng.permutation(stage.small)[:_SMALL_VICTIMS])
    if len(fooled := victims[community.established[victims]][-1:]):
        way_in = each_of(fooled, fakes[0], stage.light), each_of(fakes[0], fakes, stage.heavy)
        wiring = [*_wired(stage, gang, fakes, shape), *way_in]
        warned, _ = _smear(stage, gang, fakes, wiring, victims, (40, 60, 80, _SMALL_VICTIMS))
        yield (f"a member and their fakes against {len(victims):,} small accounts", "warned of", True), warned


def _patient(stage: Stage, members: np.ndarray, solid: np.ndarray, rng: np.random.Generator) -> Outcomes:
    """Eight introducers trust the first fake and seven the next, so that each could bring in the next."""
    gang, rest = stage.fakes[:_PATIENT], stage.fakes[_PATIENT:_SPEAKERS]
    earned = [
        each_of(rng.choice(members[: 2 * _PATIENT], _PATIENT - n, replace=False), gang[n], stage.light)
        for n in range(_PATIENT)
    ]
    # They keep their standing among themselves, and the rest hand theirs back.
    wiring = [*earned, each_of([*gang, *rest], gang, stage.heavy), each_of(gang, rest, stage.light)]
    case = f"{_PATIENT} fakes earn {sum(map(len, earned))} small trusts, and bring in the rest"
    for measured, aims in (("solid accounts avoided, if all are smeared", (len(solid),)), ("if a few are", (2, 3, 4))):
        yield (case, measured, True), _smear(stage, gang, rest, wiring, solid, aims)[1]


def _spoil(stage: Stage, fooled: np.ndarray) -> Outcomes:
    trusted, measured = np.flatnonzero(stage.before.everyone["verdict"] == "trust"), "% that lose trust"
    words = stage.words(trusted, each_of(fooled[0], np.arange(stage.fakes[0]), stage.heavy))
    yield ("an introducer trusts everybody", measured, True), 100 - percent(words)
    inner = stage.fakes[:_SPEAKERS]
    words = stage.words(trusted, each_of(fooled, inner, stage.light), each_of(inner, stage.fakes, stage.heavy))
    yield (f"fakes use up the budgets that {len(fooled)} fooled members lend", measured, True), 100 - percent(words)
