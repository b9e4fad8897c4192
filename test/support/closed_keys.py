"""A mypy plugin: `plan.get("key")` and `"key" in plan` must name a key of the TypedDict.

Without it, renaming an optional field of the JobPlan would silently turn its feature off in the runner.
"""

from mypy.nodes import ComparisonExpr, StrExpr
from mypy.plugin import Plugin
from mypy.plugins.default import DefaultPlugin
from mypy.types import TypedDictType, UnionType, get_proper_type


def _check(context, owner, key):
    owner = get_proper_type(owner)
    members = [get_proper_type(each) for each in (owner.items if isinstance(owner, UnionType) else [owner])]
    known = [each.items for each in members if isinstance(each, TypedDictType)]
    if known and isinstance(key, StrExpr) and not any(key.value in keys for keys in known):
        context.api.fail(f'{owner} has no key "{key.value}"', context.context)


class ClosedKeys(Plugin):
    def get_method_hook(self, fullname):
        if fullname.endswith(".__contains__"):
            return self._contains
        if fullname.endswith(".get"):
            return lambda context: self._get(context, DefaultPlugin(self.options).get_method_hook(fullname))
        return None

    @staticmethod
    def _contains(context):
        # A union is checked one member at a time, so its whole type is looked up again.
        if isinstance(context.type, TypedDictType) and isinstance(context.context, ComparisonExpr):
            key, owner = context.context.operands[:2]
            # mypy hides the errors of `__contains__`, to try `__iter__` instead.
            errors = context.api.errors
            watchers, errors._watchers = errors._watchers, []
            _check(context, context.api.lookup_type(owner), key)
            errors._watchers = watchers
        return context.default_return_type

    @staticmethod
    def _get(context, usual):
        if context.args and context.args[0]:
            _check(context, context.type, context.args[0][0])
        return usual(context) if usual else context.default_return_type


def plugin(_version):
    return ClosedKeys
