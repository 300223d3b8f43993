under_role: role
