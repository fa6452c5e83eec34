"""Seeded claims on the mathematics of a course, each with worlds that NumPy and SciPy evaluate.

A claim is composed of valid rewritings, and now and then a slip. Its worlds say whether it is true.
"""

from course.calculus import gradients, jacobians
from course.densities import densities
from course.estimation import equations, estimators
from course.events import events
from course.expectations import expectations
from course.gaussians import gaussians
from course.hierarchies import hierarchies
from course.identities import definiteness, identities
from course.information import divergences, entropies

SUBJECTS = {
    each.__name__: each
    for each in (
        *(densities, events),
        *(expectations, hierarchies),
        *(entropies, divergences),
        gaussians,
        *(identities, definiteness, gradients, jacobians),
        *(estimators, equations),
    )
}
