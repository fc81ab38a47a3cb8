"""Read a sheet's yes-or-no column."""

import math

import numpy as np

from labelmill.arrays import Floats
from labelmill.data.label_columns import IRRELEVANT_WORDS, RELEVANT_WORDS, TARGETS_ADVICE
from labelmill.data.roles import category_key
from labelmill.data.sheets.sheet import Sheet, distinct
from labelmill.data.sheets.values import MISSING_WORDS
from labelmill.errors import shown

MEANINGS = {
    **dict.fromkeys([*MISSING_WORDS, "na", "none", "-"], math.nan),
    **dict.fromkeys([*IRRELEVANT_WORDS, "0.00", "0,00", "falsch", "faux", "falso"], 0.0),
    **dict.fromkeys([*RELEVANT_WORDS, "1.00", "1,00", "wahr", "vrai", "verdadero"], 1.0),
    **dict.fromkeys("x×✓✔", 1.0),
}


def read_marks(sheet: Sheet, name: str) -> Floats:
    """Return 0, 1 or NaN for each row. A blank means no, unless the column also spells no out."""
    texts, codes = distinct(sheet.columns[name])
    keys = list(map(category_key, texts))
    for code, key in enumerate(keys):
        if key not in MEANINGS:
            raise sheet.fault(
                int((codes == code).argmax()),
                f"label {name!r} is {shown(texts[code])}; expected 1 or 0, yes or no, true or "
                "false, X or a blank, or ? if unknown. A column that lists labels is `tags`. "
                + TARGETS_ADVICE,
            )
    values = np.array([MEANINGS[key] for key in keys])
    if 0 not in values:
        values[np.array(keys) != "?"] = np.nan_to_num(values[np.array(keys) != "?"])
    return values[codes]
