(program [(_ (variable_declarator name: (identifier) @name) @definition.constant) (export_statement (_ (variable_declarator name: (identifier) @name) @definition.constant))])
(class_body (_ (property_identifier) @name) @definition.field)
(assignment_expression left: (member_expression object: (this) property: (property_identifier) @name)) @definition.attribute
