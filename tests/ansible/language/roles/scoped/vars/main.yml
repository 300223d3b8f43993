scoped_var: var
