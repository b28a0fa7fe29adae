(type_alias_declaration name: (_) @name) @definition.type
(enum_declaration name: (_) @name) @definition.type
(internal_module name: (_) @name) @definition.module
(enum_body [(property_identifier) (enum_assignment)] @name @definition.field)
(property_signature name: (_) @name) @definition.field
(ambient_declaration (_ (variable_declarator name: (identifier) @name) @definition.constant))
