"""The Game contract and the built-in games: rules, notation, evaluations and exact solvers."""

from zeitnot.games.kit.units import import_from_units

import_from_units()
