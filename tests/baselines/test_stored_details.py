import pytest
from hypothesis import given
from hypothesis import strategies as st

from parmex_baselines.detectors.stored_meaning.details import differences


def differing(first, second):
    return {kind: sides for kind, sides in differences(first, second).items() if any(sides)}


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("subió 12%", "subió doce por ciento"),
        ("mide 2 km", "mide 2,000 metros"),
        ("tarda una hora", "tarda 60 min"),
        ("cuesta $80", "cuesta ochenta pesos"),
        ("a -4 °c", "a cuatro grados bajo cero"),
        ("nació el 09/02/1990", "nació el nueve de febrero de 1990"),
        ("¿cuánto vale?", "¿qué precio tiene?"),
        ("un perro de 3 años", "el perro de tres años"),
        ("abre los sábados y los lunes", "abre el lunes y el sábado"),
    ],
)
def test_another_way_to_write_it_is_no_difference(first, second):
    assert differing(first, second) == {}


@pytest.mark.parametrize(
    ("first", "second", "kind", "sides"),
    [
        ("10%", "$10", "quantities", (["10%"], ["$10"])),
        ("está a -5", "está a 5", "quantities", (["-5"], ["5"])),
        ("pesa 3 kg", "pesa 3 g", "quantities", (["3 kg"], ["3 g"])),
        ("dura 2 años", "dura 2 meses", "quantities", (["2 años"], ["2 meses"])),
        ("vence en enero", "vence en junio", "dates", (["enero"], ["junio"])),
        ("¿cuándo pago?", "¿dónde pago?", "question words", (["cuándo"], ["dónde"])),
        ("si x > 3", "si x < 3", "symbols", ([">"], ["<"])),
    ],
)
def test_a_changed_detail_is_found(first, second, kind, sides):
    assert differing(first, second) == {kind: sides}


TOKENS = "un una dos mil millones 0 7 31/12/2020 1,5 2.000 99999999999999999999 - % $ € ° kg ¿ cómo mayo bajo cero ٣ ½"


@given(*[st.lists(st.sampled_from([*TOKENS.split(), " ", " ", " "])).map("".join)] * 2)
def test_it_is_symmetric_and_finds_nothing_in_a_copy(first, second):
    assert differing(first, first) == {}
    assert differing(first, second) == {kind: sides[::-1] for kind, sides in differing(second, first).items()}
