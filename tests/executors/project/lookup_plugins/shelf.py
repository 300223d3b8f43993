from ansible.plugins.lookup import LookupBase

DOCUMENTATION = """
name: shelf
short_description: Put a prefix before each term
description: For the tests.
options:
  prefix:
    description: The prefix.
    default: none
    vars: [{name: shelf_prefix}]
"""


class LookupModule(LookupBase):
    def run(self, terms, variables=None, **options):
        self.set_options(var_options=variables, direct=options)
        if terms == ["file"]:
            return [open(self.find_file_in_search_path(variables, "library", "old_style")).readline().strip()]
        nested = self._templar.template(variables["nested"])
        label = variables["hostvars"]["beta"]["label"]
        return [f"{self.get_option('prefix')}:{term}:{nested}:{label}" for term in terms]
