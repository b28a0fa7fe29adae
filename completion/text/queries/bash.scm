(function_definition name: (_) @name) @definition.function
(variable_assignment name: (_) @name) @definition.variable
