$schema: https://json-schema.org/draft/2020-12/schema
title: Invoice
description: A made-up supplier invoice
type: object
additionalProperties: false
required: [vendor, number, issued, currency, items, subtotal, tax, total]
properties:
  vendor: {type: string}
  number: {type: string, title: Invoice number, pattern: "^[A-Z]{2,3}-[0-9]{4,6}$"}
  issued: {type: string, format: date, title: Issued on}
  due: {type: string, format: date, title: Due on}
  purchase_order: {type: string, description: The buyer's own reference}
  currency: {type: string, enum: [USD, EUR, GBP]}
  items:
    type: array
    title: Line items
    minItems: 1
    items:
      type: object
      additionalProperties: false
      required: [description, amount]
      properties:
        description: {type: string}
        quantity: {type: integer, title: Qty, minimum: 1}
        price: {$ref: "#/$defs/Money"}
        amount: {$ref: "#/$defs/Money"}
  subtotal: {$ref: "#/$defs/Money"}
  tax: {$ref: "#/$defs/Money"}
  total: {$ref: "#/$defs/Money"}
$defs:
  Money: {type: number, multipleOf: 0.01}
