(namespace_definition name: (_) @name) @definition.module
[(alias_declaration name: (_) @name) (type_definition declarator: (_) @name) (union_specifier name: (_) @name body: (_))] @definition.type
[(preproc_def name: (_) @name) (preproc_function_def name: (_) @name)] @definition.macro
[(function_definition declarator: (_) @name) (declaration declarator: (_) @name)] @definition.function
[(field_declaration declarator: (_) @name) (enumerator name: (_) @name)] @definition.field
