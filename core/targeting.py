"""From a user's words for a prediction to the context that the model reads and the target that is read from it."""

import os
import re
from dataclasses import replace
from typing import Any, NamedTuple

from heedful.core.model.ablation import Ablation
from heedful.core.model.kinds import DESCRIPTIONS
from heedful.core.model.network import Model
from heedful.core.model.tokens import Tokenized
from heedful.core.model.trace import Trace, trace
from heedful.core.scores.options import Options
from heedful.core.scores.target import Target
from heedful.errors import InputError, UnsuitableModelError

_ANY_MASK = r"(?i)\[mask\]|<mask>"


class Aim(NamedTuple):
    context: Trace
    target: Target
    position: int | None  # in the text; a classifier's prediction has none
    has_start: bool  # whether the context's first row is the start token, and the text's rows follow


def aim(model: Model, text: Tokenized, bos: bool, ablation: Ablation, chosen: Options) -> Aim:
    if model.kind == "bare":
        raise UnsuitableModelError(f"{model.name} is {DESCRIPTIONS['bare']}, so it has no prediction to explain.")
    _refuse_options(model, chosen, *(("position", "continuation") if model.kind == "classifier" else ("label",)))
    if model.kind == "classifier":
        found = _at_class(model, text, bos, ablation, chosen)
    elif model.kind == "masked":
        found = _at_mask(model, text, ablation, chosen)
    else:
        model.require_next_token("Explaining a continuation needs")
        found = _at_continuation(model, text, ablation, chosen)
    if found.target.wanted == found.target.contrast:
        raise InputError(f"“{model.name_of(found.target.wanted)}” is both the target and its rival. Choose another.")
    return found


def second_context(text: Tokenized, first: Aim, other: Tokenized) -> Trace:
    """Another text in the first one's place, cut or masked in the same way."""
    model, n_start = first.context.model, int(first.has_start)
    answered = text.ids[len(text.prompt.ids) :] if text.prompt else []  # the second prompt gets the same answer so far
    if len(other.ids) + len(answered) != len(text.ids):
        raise InputError(_unequal_lengths(text.prompt or text, other))
    ids = [*first.context.ids[:n_start], *other.ids, *answered][: len(first.context.ids)]
    for row in first.target.rows if model.kind == "masked" else ():
        ids[row] = first.context.ids[row]
    if tuple(ids) == first.context.ids:
        raise InputError("Change a word of the second text. So far it is the same as the first in all that is read.")
    return trace(model, ids, first.context.ablation)


def _unequal_lengths(text: Tokenized, other: Tokenized) -> str:
    """Names the stretch of words that differs."""
    words = [[each.text[start:end].strip() for start, end in each.words.spans] for each in (text, other)]
    before = len(os.path.commonprefix(words))
    after = len(os.path.commonprefix([own[before:][::-1] for own in words]))
    parts = []
    for each, own in zip((text, other), words, strict=True):
        differing = range(before, len(own) - after)
        count = sum(word in differing for word in each.words.of_token)
        quoted = f"“{' '.join(own[word] for word in differing)[:60]}”" if differing else "nothing"
        parts.append(f"{quoted} ({count} token{'' if count == 1 else 's'})")
    return (
        f"Patching needs texts of equal length, and these have {len(text.ids)} and {len(other.ids)} tokens. Where the "
        f"first has {parts[0]}, the second has {parts[1]}. Swap a word for one of as many tokens; common words and "
        "short names are mostly one."
    )


def _at_continuation(model: Model, text: Tokenized, ablation: Ablation, chosen: Options) -> Aim:
    """Always after the start token, if there is one: without it the first word is the sink."""
    n_tokens = len(text.ids) - text.n_appended
    position = n_tokens - 1 if chosen.position is None else _checked_position(chosen.position, n_tokens)
    start = model.tokenizer.opening if text.takes_start else []
    model.check_fits(position + 1, bool(start))
    context = trace(model, [*start, *text.ids[: position + 1]], ablation)
    before = text.text[: text.offsets[position][1]]
    wanted, contrast = (_token_ids(model, before, given) for given in (chosen.continuation, chosen.contrast))
    wanted = wanted or tuple(text.ids[position + 1 : n_tokens][:1]) or (_likeliest(context, -1, contrast),)
    model.check_fits(position + max(len(wanted), len(contrast)), bool(start))
    target = Target((len(context.ids) - 1,), _fixed(text, len(start), position + 1), wanted, contrast)
    return Aim(context, target, position, bool(start))


def _at_mask(model: Model, text: Tokenized, ablation: Ablation, chosen: Options) -> Aim:
    """The typed mask, or else a whole word is masked: the one at `position`, or the last."""
    if (mask := model.tokenizer.mask_id) is None:
        raise UnsuitableModelError(f"The tokenizer of {model.name} has no mask token, so no word can be predicted.")
    if chosen.position is None and mask not in text.ids and (typed := re.search(_ANY_MASK, text.text)):
        raise InputError(f"The mask token of {model.name} is {model.tokenizer.mask_text}, not {typed[0]}.")
    rows = _masked_rows(text, mask, chosen.position)
    context = trace(model, [mask if row in rows else token for row, token in enumerate(text.ids)], ablation)
    start, end = text.offsets[rows[0]]
    space = " " if text.text[start:end][:1].isspace() else ""  # the word takes the mask's place, space and all
    wanted, contrast = (
        _token_ids(model, text.text[:start], space + given.strip() if isinstance(given, str) else given)
        for given in (chosen.continuation, chosen.contrast)
    )
    for ids in (wanted, contrast):
        if ids and len(ids) != len(rows):
            raise InputError(
                f"“{model.tokenizer.shown(ids)}” has {len(ids)} tokens, and {len(rows)} are masked. Choose another "
                f"word, or type {model.tokenizer.mask_text} {len(ids)} times in its place."
            )
    own = tuple(_likeliest(context, row, contrast) if text.ids[row] == mask else text.ids[row] for row in rows)
    return Aim(context, Target(rows, text.template | set(rows), wanted or own, contrast), rows[0], False)


def _masked_rows(text: Tokenized, mask: int, position: int | None) -> tuple[int, ...]:
    words = text.words
    if position is None and mask in text.ids:
        position = text.ids.index(mask)
    elif position is None:
        own = [word for word in range(len(words.labels)) if word not in words.template]
        lettered = [word for word in own if any(map(str.isalnum, words.labels[word]))]
        position = words.of_token.index((lettered or own or [0])[-1])
    position = _checked_position(position, len(text.ids))
    if position in text.template:
        raise InputError(f"Position {position} is {text.tokens.labels[position]}, which is no word. Choose another.")
    if text.ids[position] != mask:
        return tuple(row for row, word in enumerate(words.of_token) if word == words.of_token[position])
    stop = position + 1
    while position > 0 and text.ids[position - 1] == mask:
        position -= 1
    while stop < len(text.ids) and text.ids[stop] == mask:
        stop += 1
    return tuple(range(position, stop))


def _at_class(model: Model, text: Tokenized, bos: bool, ablation: Ablation, chosen: Options) -> Aim:
    """With a start token only if the analysis has one: the classifier was trained with or without."""
    start = model.tokenizer.opening if bos else []
    context = trace(model, [*start, *text.ids], ablation)
    pooled = len(context.ids) - 1 if model.is_causal else 0
    target = Target((pooled,), _fixed(text, len(start), len(text.ids)), contrast=_class_ids(model, chosen.contrast))
    wanted = _class_ids(model, chosen.label) or (_likeliest(context, 0, target.contrast),)
    return Aim(context, replace(target, wanted=wanted), None, bool(start))


def _likeliest(context: Trace, row: int, contrast: tuple[int, ...]) -> int:
    """Other than the contrast, where there is another."""
    logits = context.logits(row)
    first, *others = logits.topk(min(2, len(logits))).indices.tolist()
    return others[0] if (first,) == contrast and others else first


def _fixed(text: Tokenized, n_start: int, n_tokens: int) -> frozenset[int]:
    return frozenset([*range(n_start), *(position + n_start for position in text.template if position < n_tokens)])


def _checked_position(position: Any, n_tokens: int) -> int:
    if position not in range(n_tokens):
        raise InputError(f"The text has positions 0 to {n_tokens - 1}, not {position!r}.")
    return int(position)


def _token_ids(model: Model, before: str, given: Any) -> tuple[int, ...]:
    if given is None or isinstance(given, str):
        ids = tuple(model.tokenizer.encode_after(before, given)) if given else ()
        if given and (not ids or model.tokenizer.unknown_id in set(ids) - model.tokenizer.special_ids):
            raise InputError(f"{model.name} has no tokens for {given!r}. Choose another word.")
        return ids
    if unknown := [token for token in given if not 0 <= token < model.tokenizer.n_ids]:
        raise InputError(f"{model.name} has token ids 0 to {model.tokenizer.n_ids - 1:,}, not {unknown[0]}.")
    return tuple(given)


def _class_ids(model: Model, given: Any) -> tuple[int, ...]:
    """From a class's number, or from its name in any case. Text that names no class may be a number too."""
    if given is None:
        return ()
    name = str(given[0] if isinstance(given, tuple) else given).strip()
    known = {str(index): index for index in range(len(model.labels))}
    if isinstance(given, str):
        known |= {label.lower(): index for index, label in enumerate(model.labels)}
    if name.lower() in known:
        return (known[name.lower()],)
    raise InputError(f"{model.name} has the classes {', '.join(model.labels[:30])}, not {name!r}.")


def _refuse_options(model: Model, chosen: Options, *names: str) -> None:
    if given := [name for name in names if getattr(chosen, name) is not None]:
        instead = "label" if model.kind == "classifier" else "position and continuation"
        raise InputError(f"{model.name} is {DESCRIPTIONS[model.kind]}, so it takes {instead}, not {given[0]}.")
