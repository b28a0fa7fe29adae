(assignment_statement (variable_list . name: (_) @name)) @definition.variable
