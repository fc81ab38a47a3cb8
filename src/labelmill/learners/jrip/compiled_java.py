"""Java's generator and Weka's quicksort, made callable from compiled steps."""

from numba.extending import register_jitable

from labelmill.java import quicksort, random

__all__ = ["quicksort", "random"]

for _function in (
    random.seeded,
    random.advanced,
    random.draw,
    random.draw_below,
    random.shuffle,
    quicksort.sort_together,
    quicksort.partition,
    quicksort.order_three,
    quicksort.swap,
):
    register_jitable(no_cfunc_wrapper=True)(_function)
