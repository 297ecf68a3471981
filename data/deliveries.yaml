$schema: https://json-schema.org/draft/2020-12/schema
title: Delivery request
description: A made-up message to a courier
type: object
additionalProperties: false
required: [recipient, city, date, parcels, service]
properties:
  recipient: {type: string}
  city: {type: string, description: Where the parcels go}
  date: {type: string, format: date, title: Delivery date}
  parcels: {type: integer, minimum: 1}
  service: {type: string, enum: [economy, standard, express]}
