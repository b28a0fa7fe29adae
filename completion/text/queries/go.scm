(const_spec name: (_) @name) @definition.constant
(var_spec name: (_) @name) @definition.constant
(type_alias name: (_) @name) @definition.type
(field_declaration name: (_) @name) @definition.field
(method_elem name: (_) @name) @definition.method
