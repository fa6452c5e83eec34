"""A tree or a term exists once, for as long as something holds it."""

import gc
import pickle
import weakref
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from fractions import Fraction

from symbolic_nll.syntax.parser import parse, read
from symbolic_nll.syntax.tree import Apply, Mul, Number, Symbol


def test_however_it_is_made_it_is_the_same_object():
    tree = parse(r"\sum_i (x_i - 0.50)^2")
    assert tree is parse(r"\sum_{i} \left(x_{i} - .5\right)^{2}")
    assert tree is pickle.loads(pickle.dumps(tree))
    assert replace(Symbol("x", (), ()), name="y") is Symbol(name="y")


def test_threads_get_the_same_object():
    def made(_):
        return [Symbol(f"t{k}", (Number(Fraction(k)),)) for k in range(3000)]

    with ThreadPoolExecutor(4) as pool:
        first, *others = pool.map(made, range(4))
    assert all(other == first for other in others)


def test_what_nothing_holds_is_freed():
    held = weakref.ref(Mul((Symbol("unheld"), Symbol("x"))))
    gc.collect()
    assert held() is None


def test_a_remembered_text_is_read_anew_in_another_notation():
    assert isinstance(read(["a(b + c)"])[0].tree, Mul)
    assert isinstance(read(["a(b + c)", "a is a function"])[0].tree, Apply)
    assert isinstance(read(["a(b + c)"])[0].tree, Mul)
