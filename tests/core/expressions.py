"""Seeded random formulas: the compiled engine against a naive evaluator written from the manual.

A formula is a tuple of an operator and its operands. A value is (number, is_estimated), or None."""
import json
import math
import operator
import random

from harness import *

ROWS = 70  # more than two of the engine's batches
BINARY = {"+": (5, operator.add), "-": (5, operator.sub), "*": (6, operator.mul),
          "/": (6, operator.truediv), "%": (6, math.fmod), "<": (4, operator.lt),
          "<=": (4, operator.le), ">": (4, operator.gt), ">=": (4, operator.ge),
          "==": (4, operator.eq), "!=": (4, operator.ne)}
FUNCTIONS = {"abs": (1, abs), "floor": (1, math.floor), "ceil": (1, math.ceil),
             "trunc": (1, math.trunc), "sqrt": (1, math.sqrt), "log": (1, math.log),
             "round": (1, round), "min": (2, min), "max": (3, max), "pow": (2, math.pow),
             "ratio": (2, lambda a, b: a / b if b else 0)}
REDUCTIONS = {"sum": sum, "min": min, "max": max, "avg": lambda items: sum(items) / len(items)}


def invent(rng, leaves, depth):
    sub = lambda: invent(rng, leaves, depth - 1)
    pick = rng.random()
    if depth == 0 or pick < 0.1:
        return rng.choice(leaves) if rng.random() < 0.7 else ("number", rng.choice((0, 1, 2, 0.5, 1e3)))
    if pick < 0.6:
        return rng.choice(list("+-*/" * 3) + list(BINARY)), sub(), sub()
    if pick < 0.75:
        name = rng.choice(list(FUNCTIONS))
        return (name, *(sub() for _ in range(FUNCTIONS[name][0])))
    name, count = rng.choice((("if", 3), ("and", 2), ("or", 2), ("not", 1), ("negate", 1), ("estimate", 1)))
    return (name, *(sub() for _ in range(count)))


def spell(formula, least=0):
    """With only the brackets that precedence needs."""
    op, *args = formula
    if op in ("number", "name"):
        return str(args[0])
    if op == "reduce":
        return f"{args[0]}(X[{args[1]}..{args[2]}] * {spell(args[3], 7)})"
    if op in FUNCTIONS or op == "estimate":
        return f"{op}({', '.join(map(spell, args))})"
    if op == "if":
        rank, text = 0, f"{spell(args[1], 1)} if {spell(args[0], 1)} else {spell(args[2])}"
    elif op in ("not", "negate"):
        rank, text = (3, f"not {spell(args[0], 3)}") if op == "not" else (7, f"- {spell(args[0], 7)}")
    else:
        rank = {"or": 1, "and": 2}.get(op) or BINARY[op][0]
        text = f"{spell(args[0], rank + (rank == 4))} {op} {spell(args[1], rank + 1)}"
    return f"({text})" if rank < least else text


def evaluate(formula, row):
    op, *args = formula
    if op == "number":
        return float(args[0]), False
    if op == "name":
        return row[args[0]]
    if op == "reduce":
        items = [evaluate(("*", ("name", f"X[{i}]"), args[3]), row) for i in range(args[1], args[2] + 1)]
        return None if None in items else (REDUCTIONS[args[0]]([item[0] for item in items]), items[0][1])
    values = [evaluate(arg, row) for arg in args]
    if op == "if":
        taken = values[0] and values[1 if values[0][0] else 2]
        return taken and (taken[0], taken[1] or values[0][1])
    for value in values if op in ("and", "or") else ():
        if value and bool(value[0]) == (op == "or"):
            return float(op == "or"), value[1]
    if None in values:
        return None
    function = {"and": lambda a, b: 1, "or": lambda a, b: 0, "not": operator.not_, "negate": operator.neg,
                "estimate": float}.get(op) or {**BINARY, **FUNCTIONS}[op][1]
    try:
        result = float(function(*(value[0] for value in values)))
    except (ArithmeticError, ValueError):
        return None
    return (result, op == "estimate" or any(value[1] for value in values)) if math.isfinite(result) else None


def compare(rng, leaves, rows, scope, capture):
    formulas = {}
    for index in range(250):
        earlier = [("name", name) for name in list(formulas)[-2:] if index % 5]
        formula = invent(rng, leaves + earlier, rng.randint(1, 5))
        # A formula without a counter belongs to no dispatch.
        formulas[f"M{index}"] = ("+", formula, ("*", ("number", 0), leaves[0])) if scope == "dispatch" else formula
    write("random.yaml", json.dumps({"metrics": [{"name": name, "expr": spell(formula)}
                                                 for name, formula in formulas.items()]}))
    ours, wrong, seen = report("-c", "random.yaml", "--by", scope, capture), [], set()
    for name, formula in formulas.items():
        cells = ours.all(name, scope)
        assert len(cells) == len(rows), name
        for row, cell in zip(rows, cells):
            value = row[name] = evaluate(formula, row)
            status = "unavailable" if not value else "estimated" if value[1] else "measured"
            seen.add(status)
            if cell["status"] != status or (value and not near(float(cell["value"]), value[0], 1e-6)):
                wrong.append((spell(formula), cell["id"], cell["value"], cell["status"], value))
    assert_none(wrong)
    assert len(seen) == 3


@test
def values_and_statuses_of_scalars():
    for seed in range(6):
        rng, rows, lines = random.Random(seed), [], []
        for second in range(1, ROWS + 1):
            rows.append({})
            for name in ("a", "b", "c", "d"):
                count, share = rng.choice((0, 1, 2, 7, rng.randrange(10**9))), rng.choice((0, 50) + (100,) * 8)
                rows[-1][name] = (float(count), share < 100) if share else None
                lines.append(f"{second}.0,{count if share else '<not counted>'},,{name},{share}0000,{share}.00,,")
        compare(rng, [("name", name) for name in "abcd"], rows, "interval", write("perf.csv", "\n".join(lines)))


@test
def vectors_over_instances():
    for seed in range(3):
        rng, names = random.Random(seed), ["Y"] + [f"X[{i}]" for i in range(6)]
        rows = [{name: (float(rng.choice((0, 3, rng.randrange(10**6)))), False) for name in names}
                for _ in range(ROWS)]
        lines = [f"Index,KernelName,gpu-id,{','.join(names)},BeginNs,EndNs"]
        lines += [f"{i},k,0,{','.join(str(int(row[name][0])) for name in names)},{i + 1}00,{i + 1}50"
                  for i, row in enumerate(rows)]
        leaves = [("name", "Y"), ("name", "X[2]")]
        leaves += [("reduce", rng.choice(list(REDUCTIONS)), *sorted(rng.sample(range(6), 2)), invent(rng, leaves, 1))
                   for _ in range(6)]
        compare(rng, leaves, rows, "dispatch", write("results.csv", "\n".join(lines)))


main()
