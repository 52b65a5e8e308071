"""Evaluate arithmetic as people and small models write it: exactly where possible, and without `eval`."""

import ast
import math
import operator
import re
from collections.abc import Callable
from decimal import Decimal
from fractions import Fraction
from typing import Any

from agentkit.errors import ToolError

type Number = Fraction | float

MAX_LENGTH = 2000
MAX_DIGITS = 4000  # Python refuses to print an integer of more than 4300.
_MAX_BITS = int(MAX_DIGITS * math.log2(10))
_TOO_LARGE = f"The result would pass the limit of {MAX_DIGITS} digits."

_OPERATOR_SYMBOLS = str.maketrans(
    dict.fromkeys("×·⋅∗", "*")
    | dict.fromkeys("−–", "-")
    | dict.fromkeys("$€£¥`", " ")
    | {"÷": "/", "^": "**", "π": "pi", "\n": " ", "\xa0": " "}
)
_SUPERSCRIPT = re.compile("[⁺⁻]?[⁰¹²³⁴⁵⁶⁷⁸⁹]+")
_FROM_SUPERSCRIPT = str.maketrans("⁺⁻⁰¹²³⁴⁵⁶⁷⁸⁹", "+-0123456789")
_NUMERAL = r"(?<![\w.])(\d+(?:\.\d+)?)"
_REWRITES = [
    (r"[\s=?]+$", ""),
    (r"\b(?:math|np|numpy)\.", ""),
    (r"(?<![\w.])0+(?=\d)", ""),
    # The x of a hexadecimal literal such as 0x10 is not a multiplication sign.
    (r"(?<=[\d)])(?!(?<=(?<![\w.])0)x[\da-f])\s*x\s*(?=[\d(])", "*"),
    (r"\bmod\b", "%"),
    # Only as a factor: "200 + 15%" could mean 200.15 or 230.
    (_NUMERAL + r"\s*%\s*\*(?!\*)", r"(\1/100)*"),
    # After / or ^, "10% of 50" would bind to the wrong operand, so it stays a syntax error.
    (r"((?:^|(?<!\*)\*|[-+(,])\s*)" + _NUMERAL + r"\s*%\s*of\b", r"\1(\2/100)*"),
    (r"(?<!\*)\*\s*" + _NUMERAL + r"%(?=\s*(?:$|[)*/+]|- ))", r"*(\1/100)"),
    (_NUMERAL + r"!(?![!=])", r"factorial(\1)"),
    (r"√\s*" + _NUMERAL, r"sqrt(\1)"),
    (r"√", "sqrt"),
    (_NUMERAL + r"\s*\(", r"\1*("),
    (r"\)\s*\(", ")*("),
]
_GROUPED = re.compile(r"(\w*)\s*[(\[]|[)\]]|(?<![\w.,])[1-9]\d{0,2}(?:,\d{3})+(?!\d|,\d)")


def evaluate_expression(expression: str) -> int | float:
    """Return the value of `expression`. Raises ToolError with the reason if it has none."""
    if len(expression) > MAX_LENGTH:
        raise ToolError(f"The expression passes the limit of {MAX_LENGTH} characters.")
    source = _SUPERSCRIPT.sub(lambda match: f"**({match[0].translate(_FROM_SUPERSCRIPT)})", expression)
    source = _remove_thousands_separators(source.lower().translate(_OPERATOR_SYMBOLS))
    for pattern, replacement in _REWRITES:
        source = re.sub(pattern, replacement, source)
    source = source.strip()
    try:
        if "#" in source or not source.isascii():
            raise SyntaxError
        value = _evaluate_node(ast.parse(source, mode="eval").body, source)
        if isinstance(value, Fraction) and value.denominator == 1:
            return value.numerator
        # Beyond 2**53 a float's last digits are noise, and must not pass for an exact integer.
        number = float(value)
        return (
            int(number)
            if number.is_integer() and isinstance(value, float) and abs(number) < 2**53
            else number
        )
    except SyntaxError, RecursionError, MemoryError:
        raise ToolError(f"{expression!r} is not an arithmetic expression such as (2 + 3) * 4.") from None
    except ZeroDivisionError:
        raise ToolError("Division by zero.") from None
    except OverflowError:
        raise ToolError("The result is too large.") from None
    except (ValueError, TypeError) as error:
        raise ToolError(f"{expression!r} has no value: {error}.") from None


def _remove_thousands_separators(text: str) -> str:
    """Drop the commas of 1,234, except where they could separate arguments, as in max(1,234)."""
    is_argument_list = [False]

    def replace_token(match: re.Match[str]) -> str:
        if match[1] is not None:
            is_argument_list.append(match[1] in _VARIADIC_FUNCTIONS or match[0].endswith("["))
        elif match[0] in ")]":
            del is_argument_list[max(len(is_argument_list) - 1, 1) :]
        elif not is_argument_list[-1]:
            return match[0].replace(",", "")
        elif re.search(r",\s", text) or ",0" in match[0]:
            raise ToolError(
                f"Write {match[0]} without thousands separators, or with spaces after its commas."
            )
        return match[0]

    return _GROUPED.sub(replace_token, text)


def _evaluate_node(node: ast.expr, source: str) -> Number:
    match node:
        case ast.Constant(value=int() as integer) if not isinstance(integer, bool):
            result: Any = integer
        case ast.Constant(value=float()):
            numeral = Decimal(source[node.col_offset : node.end_col_offset])
            if abs(numeral.adjusted()) > MAX_DIGITS:
                raise ToolError(_TOO_LARGE)
            result = Fraction(numeral)
        case ast.Name(id=name) if name in _CONSTANTS:
            result = _CONSTANTS[name]
        case ast.UnaryOp(op=sign, operand=operand) if type(sign) in _OPERATORS:
            result = _OPERATORS[type(sign)](_evaluate_node(operand, source))
        case ast.BinOp(left=left, op=sign, right=right) if type(sign) in _OPERATORS:
            result = _OPERATORS[type(sign)](_evaluate_node(left, source), _evaluate_node(right, source))
        case ast.Call(func=ast.Name(id=name), args=arguments, keywords=[]) if name in _FUNCTIONS:
            if len(arguments) == 1 and isinstance(arguments[0], ast.List | ast.Tuple):
                arguments = arguments[0].elts
            result = _FUNCTIONS[name](
                *(_to_integer_if_exact(_evaluate_node(item, source)) for item in arguments)
            )
        case ast.Name(id=name) | ast.Call(func=ast.Name(id=name), keywords=[]):
            raise ToolError(f"Unknown name {name!r}. Use numbers, pi, e and {', '.join(_FUNCTIONS)}.")
        case _:
            raise SyntaxError
    if isinstance(result, float):
        if not math.isfinite(result):
            raise OverflowError
        return result
    exact = Fraction(result)
    if exact.denominator.bit_length() > _MAX_BITS:
        return float(exact)
    if exact.numerator.bit_length() > _MAX_BITS:
        raise ToolError(_TOO_LARGE)
    return exact


def _to_integer_if_exact(number: Number) -> Number | int:
    return number.numerator if isinstance(number, Fraction) and number.denominator == 1 else number


def _compute_power(base: Any, exponent: Any) -> Any:
    if not isinstance(base, float) and not isinstance(exponent, float) and exponent.denominator == 1:
        size = max(abs(base.numerator), base.denominator)
        if size == 1 or abs(exponent) <= _MAX_BITS / math.log2(size):
            return Fraction(base) ** exponent
        if base.denominator == 1 and exponent > 0:
            raise ToolError(_TOO_LARGE)
    return math.pow(base, exponent)


def _compute_square_root(number: Any) -> Any:
    if not isinstance(number, float) and number >= 0:
        root = Fraction(math.isqrt(number.numerator), math.isqrt(number.denominator))
        if root * root == number:
            return root
    return math.sqrt(number)


def _round_half_up(number: Any, digits: int = 0) -> Fraction:
    """Round halves away from zero; the built-in `round` rounds them to even."""
    if not isinstance(digits, int):
        raise ValueError("the number of digits must be an integer")
    scale = Fraction(_compute_power(10, digits))
    magnitude = math.floor(abs(Fraction(number)) * scale + Fraction(1, 2)) / scale
    return magnitude if number >= 0 else -magnitude


def _limit_arguments(function: Callable[..., int]) -> Callable[..., int]:
    def call_within_limits(*numbers: int) -> int:
        if numbers and numbers[-1] > 1500:  # 1500! already has more digits than the limit.
            raise ToolError(_TOO_LARGE)
        if len(numbers) == 2 and numbers[0] > 10**100:
            raise ToolError(_TOO_LARGE)
        return function(*numbers)

    return call_within_limits


_CONSTANTS = {"pi": math.pi, "e": math.e, "tau": math.tau}
_OPERATORS: dict[type, Callable[..., Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.FloorDiv: operator.floordiv,
    ast.Mod: operator.mod,
    ast.Pow: _compute_power,
    ast.USub: operator.neg,
    ast.UAdd: operator.pos,
}
_VARIADIC_FUNCTIONS: dict[str, Callable[..., Any]] = {
    "min": lambda *numbers: min(numbers),
    "max": lambda *numbers: max(numbers),
    "sum": lambda *numbers: sum(numbers),
    "mean": lambda *numbers: sum(numbers) / Fraction(len(numbers)),
    "round": _round_half_up,
    "pow": _compute_power,
    "comb": _limit_arguments(math.comb),
    "perm": _limit_arguments(math.perm),
    **{name: getattr(math, name) for name in ("log", "gcd", "lcm", "hypot", "atan2")},
}
_FROM_MATH = "floor ceil cbrt exp log2 log10 sin cos tan asin acos atan sinh cosh tanh degrees radians"
_FUNCTIONS: dict[str, Callable[..., Any]] = {
    "sqrt": _compute_square_root,
    "abs": abs,
    "ln": lambda number: math.log(number),
    "factorial": _limit_arguments(math.factorial),
    **_VARIADIC_FUNCTIONS,
    **{name: getattr(math, name) for name in _FROM_MATH.split()},
}
