"""Decides whether a sample is an excerpt of a file, or of a command's output."""

import re

SKIP = re.compile(r"(//|#)? ?\.\.\.")


def significant(lines):
    return [" ".join(line.split()) for line in lines if line.strip()]


def difference(sample, original, wildcards=False):
    """None if the sample's lines follow one another in the original, or else what is wrong.

    Blanks do not count, and a line of dots skips ahead. With wildcards, dots inside a line stand
    for any text.
    """
    runs = [[]]
    for line in significant(sample):
        if SKIP.fullmatch(line):
            runs.append([])
        else:
            runs[-1].append(line)
    if not any(runs):
        return "the sample is empty"

    rest = significant(original)
    for run in filter(None, runs):
        patterns = [
            re.compile(".*".join(map(re.escape, line.split("...") if wildcards else [line])))
            for line in run
        ]
        lengths = [matching_lines(patterns, rest, start) for start in range(len(rest) + 1)]
        longest = max(lengths)
        end = lengths.index(longest) + longest
        if longest < len(run):
            instead = f", but `{rest[end]}`" if longest and end < len(rest) else ""
            return f"it does not have `{run[longest]}`{instead}"
        rest = rest[end:]
    return None


def matching_lines(patterns, lines, start):
    count = 0
    for pattern, line in zip(patterns, lines[start : start + len(patterns)], strict=False):
        if not pattern.fullmatch(line):
            break
        count += 1
    return count


def json_keys(value, path=""):
    if isinstance(value, list):
        return {key for item in value for key in json_keys(item, path)}
    if isinstance(value, dict):
        own = {f"{path}/{key}" for key in value}
        return own.union(*(json_keys(item, f"{path}/{key}") for key, item in value.items()))
    return set()
