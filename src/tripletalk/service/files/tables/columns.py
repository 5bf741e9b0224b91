"""Which columns are published and which stay private."""

from collections.abc import Iterable

from tripletalk.core.errors import InvalidInput
from tripletalk.service.files.options import EVERY_COLUMN, NO_KEY, Choices, ReadOptions
from tripletalk.service.files.reading import listed
from tripletalk.service.files.tables.headings import heading_key


class Columns:
    """Today's options first, then what the source remembers, then the defaults."""

    def __init__(self, options: ReadOptions, choices: Choices) -> None:
        self._options = options
        self._choices = choices
        self._has_history = bool(choices.naming)
        self._include_all = EVERY_COLUMN in options.include
        self._names = {heading_key(name): name for name in (*choices.included, *choices.left_out)}
        self._published = {} if self._include_all else dict.fromkeys(map(heading_key, choices.left_out), False)
        self._published |= dict.fromkeys(map(heading_key, choices.included), True)
        self._published |= dict.fromkeys(map(heading_key, self._asked_for()), True)
        self._published |= dict.fromkeys(map(heading_key, options.exclude), False)

    def _asked_for(self) -> list[str]:
        options = self._options
        named = (*options.include, options.entity_column, None if options.key_column == NO_KEY else options.key_column)
        return [name for name in named if name and name != EVERY_COLUMN]

    def publishes_attribute(self, attribute: str) -> bool:
        """A long table states each fact outright, so only what was excluded stays out."""
        key = heading_key(attribute)
        self._names.setdefault(key, attribute)
        return self._published.get(key, True)

    def spelling(self, heading: str) -> str:
        """A heading that has only changed its case is still the same attribute."""
        known = self._names.get(heading_key(heading), "")
        return known if known.lower() == heading.lower() else heading

    def is_new(self, heading: str) -> bool:
        return self._has_history and not self._include_all and heading_key(heading) not in self._published

    def publishes_column(self, heading: str, private_by_default: bool) -> bool:
        key = heading_key(heading)
        self._names[key] = self.spelling(heading)
        return not self.is_new(heading) and self._published.setdefault(key, self._include_all or not private_by_default)

    def publish(self, heading: str) -> None:
        self._published[heading_key(heading)] = True

    def remember(self) -> None:
        # A mistyped exclusion would publish the column.
        for name in (*self._options.exclude, *self._asked_for()):
            if heading_key(name) not in self._names:
                known = listed(list(self._names.values()), 40)
                raise InvalidInput(f"there is no column “{name}”. The columns are: {known}.")
        self._choices.included = sorted(self._names[key] for key, shown in self._published.items() if shown)
        self._choices.left_out = sorted(self._names[key] for key, shown in self._published.items() if not shown)


def find_column(headings: Iterable[str], name: str | None) -> int | None:
    keys = (heading_key(heading) for heading in headings)
    return next((column for column, key in enumerate(keys) if name and key == heading_key(name)), None)
