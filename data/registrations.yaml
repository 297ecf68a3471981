openapi: 3.1.0
info: {title: Made-up event registrations, version: "1"}
x-sup: {root_entity: Registration}
components:
  schemas:
    Registration:
      type: object
      additionalProperties: false
      required: [registrant, event, order]
      properties:
        registrant:
          type: object
          required: [name, email]
          properties:
            name: {type: string}
            email: {type: string, format: email}
            phone: {type: string}
        event:
          type: object
          required: [name, date, ticket_type, ticket_price]
          properties:
            name: {type: string}
            date: {type: string, format: date}
            ticket_type: {type: string, enum: [standard, student, vip]}
            ticket_price:
              $ref: "#/components/schemas/Money"
              description: For one person
              x-sup:
                constraints:
                  - requires: [event.name, event.ticket_type]
        guests:
          type: array
          items: {$ref: "#/components/schemas/Guest"}
        order:
          type: object
          required: [total]
          properties:
            total: {$ref: "#/components/schemas/Money"}
    Guest:
      type: object
      required: [name]
      properties:
        name: {type: string}
        email: {type: string, format: email}
        diet: {type: string, enum: [vegetarian, vegan, gluten-free, halal, kosher]}
    Money: {type: number, minimum: 0, multipleOf: 0.01}
