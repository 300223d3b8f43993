import datetime

from ansible.errors import AnsibleFilterError
from jinja2 import pass_context


def refuse(_value):
    raise AnsibleFilterError("not this one")


def kind_of(value):
    """From 2.19, Ansible hands over subclasses of its own."""
    return next(kind.__name__ for kind in type(value).__mro__ if kind.__module__ == "builtins")


@pass_context
def with_variable(context, value, name):
    return f"{value}/{context.resolve(name)}"


class FilterModule:
    def filters(self):
        return {
            "repeat": lambda value, times=2, sep="": sep.join([str(value)] * times),
            "kinds": lambda values: [kind_of(value) for value in values],
            "oddities": lambda _value: {1: 2.0, "pair": (1, 2), "day": datetime.date(2024, 2, 29), "big": 2**70},
            "evens": lambda values: (value for value in values if value % 2 == 0),
            "braces": lambda _value: "{{ 6 * 7 }}",
            "refuse": refuse,
            "with_variable": with_variable,
            "capitalize": lambda value: f"<{value}>",
        }
