[(enum_declaration name: (_) @name) (record_declaration name: (_) @name) (annotation_type_declaration name: (_) @name)] @definition.class
[(field_declaration declarator: (_) @name) (constant_declaration declarator: (_) @name) (enum_constant name: (_) @name)] @definition.field
(constructor_declaration name: (_) @name) @definition.method
