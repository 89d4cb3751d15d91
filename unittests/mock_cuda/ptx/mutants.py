"""Loads and launches seeded mutants of the instruction forms. Only for the fake: it must survive
them all, whatever it reports."""

import collections
import random
import re
import sys

import forms
from driver import CudaError, Driver

TOKEN = re.compile(r"\.[\w:]+|[%\w]+|\S")
EXTREMES = ["0", "-1", "33", "65", "4294967296", "0f7FC00000", "_", "WARP_SZ", "{}", "()", "[0]"]


def mutated(body, others, choose):
    spans = [found.span() for found in TOKEN.finditer(body)]
    start, end = choose(spans)
    is_modifier = body[start] == "."
    alike = [token for token in TOKEN.findall(choose(others)) if (token[0] == ".") == is_modifier]
    other = choose(alike or EXTREMES)
    own = body[slice(*choose(spans))]
    edits = [other, other, "", body[start:end] + other, own, choose(EXTREMES)]
    return body[:start] + choose(edits) + body[end:]


def main(seed, count):
    choose = random.Random(int(seed)).choice
    # By instruction, so that those with few forms get their share.
    families = collections.defaultdict(list)
    for text in forms.all_forms():
        families[re.search(r"[a-z]\w+(?=\.)|$", text)[0]].append(text)
    families = list(families.values())
    driver = Driver(0)
    outcomes = collections.Counter()
    for _ in range(int(count)):
        family = choose(families)
        form = forms.Form(choose(family))
        relatives = [forms.Form(choose(some)).body for some in (family, choose(families))]
        for _ in range(choose([1, 1, 2])):
            form.body = mutated(form.body + " ;", relatives, choose).removesuffix(";")
        sizes = [len(form.inputs) * 8, len(form.outputs) * 8, forms.SCRATCH]
        buffers = [bytes(size * form.threads) for size in sizes]
        print(form.body, file=sys.stderr)
        try:
            driver.run(forms.HEADER + form.kernel("form"), "form", 1, forms.BLOCK, buffers)
            outcomes["launched"] += 1
        except CudaError as error:
            outcomes[str(error)] += 1
            driver.reset()
    driver.close()
    print(f"survived, with {dict(outcomes)}" if outcomes["launched"] else "none was launched")


if __name__ == "__main__":
    main(*sys.argv[1:])
