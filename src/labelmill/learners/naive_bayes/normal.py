"""The standard normal distribution function, in a form that the compiler can vectorise.

It calls no library and every choice is between values already worked out, so several arguments go
through it at once, and every processor gives the same bits. The approximations are those of
Moshier's Cephes `ndtr`, which Weka's answers follow.
"""

import math
from decimal import Context

import numpy as np

from labelmill.arrays import Floats
from labelmill.compiled import inlined, step

# Cephes's rational approximations, highest power first.
# erf(x) / x in terms of x², for x below 1:
_CENTRE_NUMERATOR = (
    9.60497373987051638749e0,
    9.00260197203842689217e1,
    2.23200534594684319226e3,
    7.00332514112805075473e3,
    5.55923013010394962768e4,
)
_CENTRE_DENOMINATOR = (
    1.0,
    3.35617141647503099647e1,
    5.21357949780152682795e2,
    4.59432382970980127987e3,
    2.26290000613890926246e4,
    4.92673942608635921086e4,
)
# erfc(x) / exp(−x²), from 1 to 8:
_FLANK_NUMERATOR = (
    2.46196981473530512524e-10,
    5.64189564831068821977e-1,
    7.46321056442269912687e0,
    4.86371970985681366614e1,
    1.96520832956077098242e2,
    5.26445194995477358631e2,
    9.34528527171957607540e2,
    1.02755188689515710272e3,
    5.57535335369399327526e2,
)
_FLANK_DENOMINATOR = (
    1.0,
    1.32281951154744992508e1,
    8.67072140885989742329e1,
    3.54937778887819891062e2,
    9.75708501743205489753e2,
    1.82390916687909736289e3,
    2.24633760818710981792e3,
    1.65666309194161350182e3,
    5.57535340817727675546e2,
)
# and from 8 on:
_TAIL_NUMERATOR = (
    5.64189583547755073984e-1,
    1.27536670759978104416e0,
    5.01905042251180477414e0,
    6.16021097993053585195e0,
    7.40974269950448939160e0,
    2.97886665372100240670e0,
)
_TAIL_DENOMINATOR = (
    1.0,
    2.26052863220117276590e0,
    9.39603524938001434673e0,
    1.20489539808096656605e1,
    1.70814450747565897222e1,
    9.60896809063285878198e0,
    3.36907645100081516050e0,
)
_FLANK_START, _TAIL_START = 1.0, 8.0
# Past this, erfc is under 1e-295 and counts as 0, which keeps slow subnormal numbers out.
_TAIL_END = 26.0
_SQRT_HALF = math.sqrt(0.5)

# exp(x) is a power of two, times a tabled 2^(i/32), times the series of what is left of x.
_OCTAVE_BITS = 5
_OCTAVE = 1 << _OCTAVE_BITS
_EXP_SERIES = tuple(1 / math.factorial(power) for power in range(7, 1, -1))
_EXPONENT_BIAS, _FRACTION_BITS = 1023, 52


def _exp_constants() -> tuple[float, float, Floats, Floats]:
    """Return log(2)/32 and the 2^(i/32), each as a float and the remainder that it leaves."""
    exact = Context(prec=40)
    stride = exact.divide(exact.ln(2), _OCTAVE)
    roots = [exact.exp(exact.multiply(stride, index)) for index in range(_OCTAVE)]
    # With only 24 bits, the stride's multiples are exact.
    heads = [float(np.float32(stride)), *map(float, roots)]
    rests = [
        float(exact.subtract(number, exact.create_decimal_from_float(head)))
        for number, head in zip([stride, *roots], heads, strict=True)
    ]
    return heads[0], rests[0], np.array(heads[1:]), np.array(rests[1:])


_STRIDE, _STRIDE_REST, _ROOTS, _ROOT_RESTS = _exp_constants()


@step
def apply_normal_distribution(values: Floats) -> None:
    """Replace each value z by the probability that a standard normal variable is below z."""
    for at in range(len(values)):
        x = values[at] * _SQRT_HALF
        size = abs(x) if abs(x) < _TAIL_END else _TAIL_END
        ratio = _erf_or_erfc(size)
        beyond = 0.5 * (1.0 - ratio if size < _FLANK_START else ratio)
        beyond = beyond if size < _TAIL_END else 0.0
        from_end = 1.0 - beyond if x > 0 else beyond
        from_middle = 0.5 + 0.5 * math.copysign(ratio, x)
        values[at] = from_middle if size < _SQRT_HALF else from_end


@inlined
def _erf_or_erfc(x: float) -> float:
    """Return erf(x) in the centre and erfc(x) outside it, for x from 0 to the tail's end."""
    square = x * x
    centre = x * _polynomial(square, _CENTRE_NUMERATOR), _polynomial(square, _CENTRE_DENOMINATOR)
    flank = _polynomial(x, _FLANK_NUMERATOR), _polynomial(x, _FLANK_DENOMINATOR)
    tail = _polynomial(x, _TAIL_NUMERATOR), _polynomial(x, _TAIL_DENOMINATOR)
    numerator, denominator = centre if x < _FLANK_START else flank if x < _TAIL_START else tail
    # The centre multiplies by exp(0). To skip that would take a branch, and stop vectorisation.
    return _exp(-square * (x >= _FLANK_START)) * numerator / denominator


@step
def _exp(x: float) -> float:
    """Return exp(x), nearly always correctly rounded, for x from −700 to 0."""
    strides = np.rint(x * (1 / _STRIDE))
    left = (x - strides * _STRIDE) - strides * _STRIDE_REST
    growth = left + left * left * _polynomial(left, _EXP_SERIES)
    whole = np.int32(strides)
    index = whole & (_OCTAVE - 1)
    exponent = (whole >> _OCTAVE_BITS) + _EXPONENT_BIAS
    power_of_two = np.int64(exponent << _FRACTION_BITS).view(np.float64)
    return (_ROOTS[index] + (_ROOT_RESTS[index] + _ROOTS[index] * growth)) * power_of_two


@step
def _polynomial(x: float, coefficients: tuple[float, ...]) -> float:
    value = coefficients[0]
    for coefficient in coefficients[1:]:
        value = value * x + coefficient
    return value
