(class_definition body: (block (expression_statement (assignment left: (identifier) @name) @definition.field)))
(assignment left: (attribute object: (identifier) @self attribute: (_) @name) (#eq? @self "self")) @definition.attribute
(type_alias_statement left: (_) @name) @definition.type
