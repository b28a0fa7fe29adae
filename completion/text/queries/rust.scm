(impl_item type: (_) @name) @definition.class
[(const_item name: (_) @name) (static_item name: (_) @name)] @definition.constant
[(field_declaration name: (_) @name) (enum_variant name: (_) @name) (associated_type name: (_) @name)] @definition.field
(function_signature_item name: (_) @name) @definition.method
