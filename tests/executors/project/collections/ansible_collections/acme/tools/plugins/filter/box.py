from ..module_utils.box import boxed


class FilterModule:
    def filters(self):
        return {"boxed": boxed}
