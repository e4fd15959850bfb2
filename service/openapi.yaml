openapi: 3.1.0
info:
  title: qner
  version: "1"
  summary: Finds people, places and organisations in questions.
  description: |
    The limits given here are the defaults, which an operator can change.
    Every reply has an `X-Request-ID`: the request's own, if that is 1 to 128 letters, digits
    or any of `._:/+=@-`, or else a new one. Every error is an RFC 9457 problem.
  license: {name: MIT, identifier: MIT}
servers:
  - url: /
security:
  - {}
  - token: []

paths:
  /tag:
    post:
      operationId: tag
      summary: Tag one question
      description: |
        The body is JSON under any content type but `text/plain`, which makes it the question.
        Options other than `names` may go in the query string instead, but not in both places.
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/TagRequest"}
            example: {text: "when did marie curie move to paris?"}
          text/plain:
            schema: {$ref: "#/components/schemas/Question"}
      responses: &tagged
        "200":
          description: The question and its entities.
          content:
            application/json:
              schema:
                allOf:
                  - $ref: "#/components/schemas/Tagged"
                  - required: [model]
                    properties:
                      model: {$ref: "#/components/schemas/Model"}
        "429": &later {$ref: "#/components/responses/Later"}
        "503": *later
        4XX: &problem {$ref: "#/components/responses/Problem"}
    get:
      operationId: tagQuery
      summary: Tag the question in a URL
      description: For trying things out. The request line can hold 8,190 bytes.
      parameters:
        - {name: text, in: query, required: true, schema: {$ref: "#/components/schemas/Question"}}
        - {name: model, in: query, schema: {$ref: "#/components/schemas/Reference"}}
        - {name: min_score, in: query, schema: {$ref: "#/components/schemas/MinScore"}}
        - {name: labels, in: query, explode: false, schema: {$ref: "#/components/schemas/Labels"}}
        - {name: offsets, in: query, schema: {$ref: "#/components/schemas/Offsets"}}
      responses: *tagged

  /tag/batch:
    post:
      operationId: tagBatch
      summary: Tag many questions
      description: A question gets the same spans, and scores within 1e-4, alone or in any batch.
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/BatchRequest"}
            example: {texts: [who founded nokia, where is lisbon]}
      responses:
        "200":
          description: A result for each text, in order.
          content:
            application/json:
              schema:
                type: object
                required: [results, model]
                properties:
                  results:
                    type: array
                    items:
                      oneOf:
                        - $ref: "#/components/schemas/Tagged"
                        - type: object
                          required: [error]
                          properties:
                            error: {$ref: "#/components/schemas/Problem"}
                  model: {$ref: "#/components/schemas/Model"}
        "429": *later
        "503": *later
        4XX: *problem

  /evaluate:
    post:
      operationId: evaluate
      summary: Score a model on a golden set
      description: |
        Send JSON, or a file in any format that qner reads, of up to 10 MB. The text is UTF-8
        unless the content type names a charset. The deployment's names file plays no part.
      parameters:
        - {name: model, in: query, schema: {$ref: "#/components/schemas/Reference"}}
        - {name: format, in: query, schema: {$ref: "#/components/schemas/Format"}}
        - {name: alpha, in: query, schema: {$ref: "#/components/schemas/Alpha"}}
        - {name: max_errors, in: query, schema: {$ref: "#/components/schemas/MaxErrors"}}
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/EvaluationRequest"}
            example:
              examples:
                - {text: who founded nokia, entities: [{start: 12, end: 17, label: ORG}]}
          application/octet-stream:
            schema: {type: string, format: binary}
            example: who founded <ORG>nokia</ORG>
          multipart/form-data:
            schema:
              type: object
              required: [file]
              additionalProperties: false
              properties:
                file: {type: string, format: binary}
      responses:
        "200":
          description: The scores, and the first examples that the model got wrong.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Evaluation"}
        "429": *later
        "503": *later
        4XX: *problem

  /models:
    get:
      operationId: models
      summary: List the models, their versions and their cards
      responses:
        "200":
          description: What a request can name.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Models"}
        4XX: *problem

  /healthz:
    get:
      operationId: healthz
      summary: Whether the service is alive
      security: []
      responses:
        "200":
          description: It is.
          content:
            application/json:
              schema:
                type: object
                required: [status]
                properties:
                  status: {const: alive}

  /readyz:
    get:
      operationId: readyz
      summary: Whether a model is loaded and warm
      description: The service accepts no connection until it is ready.
      security: []
      responses:
        "200":
          description: It is.
          content:
            application/json:
              schema:
                type: object
                required: [status, model]
                properties:
                  status: {const: ready}
                  model: {$ref: "#/components/schemas/Model"}

  /metrics:
    get:
      operationId: metrics
      summary: Prometheus metrics, summed over workers
      responses:
        "200":
          description: The text exposition format.
          content:
            text/plain:
              schema: {type: string}
        4XX: *problem

  /openapi.yaml:
    get:
      operationId: openapi
      summary: This document
      responses:
        "200":
          description: OpenAPI 3.1.
          content:
            application/yaml: {}
        4XX: *problem

  /:
    get:
      operationId: playground
      summary: The playground
      security: []
      responses:
        "200":
          description: A page for trying the service.
          content:
            text/html:
              schema: {type: string}

components:
  securitySchemes:
    token:
      type: http
      scheme: bearer
      description: Needed only if the service was started with a token.

  responses:
    Problem:
      description: The request is at fault. `detail` names the cause and the remedy.
      content: &problemContent
        application/problem+json:
          schema: {$ref: "#/components/schemas/Problem"}
    Later:
      description: The worker is busy (429), or the model asked for is damaged (503).
      headers:
        Retry-After:
          required: true
          description: Seconds to wait.
          schema: {type: integer}
      content: *problemContent

  schemas:
    Question:
      description: It may not be blank.
      type: string
      minLength: 1
      maxLength: 10000
    Reference:
      description: A model's name, which means its live version, or `name@version`.
      type: string
      minLength: 1
      examples: [fast]
    Label:
      type: string
      enum: [PER, LOC, ORG]
    Labels:
      description: Keep only entities with these labels.
      type: array
      maxItems: 1000
      items: {$ref: "#/components/schemas/Label"}
    MinScore:
      description: Keep only entities that score at least this.
      type: number
      minimum: 0
      maximum: 1
    Offsets:
      description: The unit of `start` and `end`. Use utf16 in JavaScript and Java, utf8 in Go and Rust.
      type: string
      enum: [codepoint, utf16, utf8]
      default: codepoint
    Names:
      description: |
        Names of 1 to 32 words that win over the model and score 1. They match whole words,
        whatever the case and accents. A null label means "never an entity".
      type: array
      maxItems: 1000
      items:
        type: object
        required: [text, label]
        additionalProperties: false
        properties:
          text: {type: string}
          label: {type: [string, "null"], enum: [PER, LOC, ORG, null]}
    Format:
      description: The file's format, where its content is ambiguous.
      type: string
      enum: [jsonl, xml, conll]
    Alpha:
      description: The weight of recall in F = (1 + α)PR / (αP + R).
      type: number
      minimum: 0
      maximum: 1000
      default: 1
    MaxErrors:
      description: How many wrong examples to list.
      type: integer
      minimum: 0
      maximum: 1000000
      default: 100

    TagRequest:
      type: object
      required: [text]
      additionalProperties: false
      properties:
        text: {$ref: "#/components/schemas/Question"}
        model: {$ref: "#/components/schemas/Reference"}
        min_score: {$ref: "#/components/schemas/MinScore"}
        labels: {$ref: "#/components/schemas/Labels"}
        offsets: {$ref: "#/components/schemas/Offsets"}
        names: {$ref: "#/components/schemas/Names"}
    BatchRequest:
      type: object
      required: [texts]
      additionalProperties: false
      properties:
        texts:
          type: array
          maxItems: 1000
          items:
            description: A question. Anything else gets an error in its place.
        model: {$ref: "#/components/schemas/Reference"}
        min_score: {$ref: "#/components/schemas/MinScore"}
        labels: {$ref: "#/components/schemas/Labels"}
        offsets: {$ref: "#/components/schemas/Offsets"}
        names: {$ref: "#/components/schemas/Names"}
    EvaluationRequest:
      description: An option goes here or in the query string, but not in both.
      type: object
      required: [examples]
      additionalProperties: false
      properties:
        examples:
          type: array
          maxItems: 20000
          items: {$ref: "#/components/schemas/Example"}
        offsets: {$ref: "#/components/schemas/Offsets"}
        model: {$ref: "#/components/schemas/Reference"}
        format: {$ref: "#/components/schemas/Format"}
        alpha: {$ref: "#/components/schemas/Alpha"}
        max_errors: {$ref: "#/components/schemas/MaxErrors"}
    Example:
      description: A reply of /tag is one. The rows of doccano, Prodigy and Label Studio are read too.
      type: object
      required: [text, entities]
      properties:
        text: {$ref: "#/components/schemas/Question"}
        offsets: {$ref: "#/components/schemas/Offsets"}
        entities:
          type: array
          items:
            type: object
            required: [start, end, label]
            properties:
              start: {type: integer, minimum: 0}
              end: {type: integer, minimum: 1}
              label:
                description: PER, LOC or ORG. Spans of other kinds are counted in `dropped`.
                type: string

    Span:
      type: object
      required: [text, label, start, end]
      properties:
        text: {type: string, description: The question's own characters from `start` to `end`.}
        label: {$ref: "#/components/schemas/Label"}
        start: {type: integer, minimum: 0}
        end: {type: integer, minimum: 1}
    Entity:
      allOf:
        - $ref: "#/components/schemas/Span"
        - required: [score]
          properties:
            score:
              $ref: "#/components/schemas/Share"
              description: The calibrated probability that this exact span and label are right.
    Tagged:
      type: object
      required: [text, entities, template]
      properties:
        text: {type: string}
        entities:
          description: Sorted, and never overlapping.
          type: array
          items: {$ref: "#/components/schemas/Entity"}
        template: {type: string, description: The question with each entity replaced by its label.}
        offsets: {enum: [utf16, utf8], description: Absent for code points.}
    Model:
      description: What produced this reply.
      type: object
      required: [name, version]
      additionalProperties: false
      properties:
        name: {type: string}
        version: {type: string}
        names: {type: string, description: The first 12 digits of the names file's SHA-256.}
    Share: {type: number, minimum: 0, maximum: 1}
    Measures:
      type: object
      required: [precision, recall, f_measure, counts]
      properties:
        precision: {$ref: "#/components/schemas/Share"}
        recall: {$ref: "#/components/schemas/Share"}
        f_measure: {type: number, minimum: 0}
        counts:
          type: object
          required: [correct, incorrect, spurious, expected]
          properties:
            correct: {type: integer, description: The exact span and label.}
            incorrect: {type: integer, description: "Overlaps a golden span, with the wrong label or edges."}
            spurious: {type: integer, description: Overlaps no golden span.}
            expected: {type: integer, description: The golden spans.}
    Evaluation:
      allOf:
        - $ref: "#/components/schemas/Measures"
        - required: [interval, suitable, per_label, examples, wrong_examples, errors, dropped, model]
          properties:
            interval:
              description: A seeded 95% bootstrap interval of F, over questions.
              type: array
              minItems: 2
              maxItems: 2
              items: {type: number}
            suitable: {type: boolean, description: Whether F is above 0.75.}
            per_label:
              type: object
              propertyNames: {$ref: "#/components/schemas/Label"}
              additionalProperties: {$ref: "#/components/schemas/Measures"}
            examples: {type: integer}
            wrong_examples: {type: integer}
            errors:
              description: Offsets here are in code points.
              type: array
              items:
                type: object
                required: [index, text, expected, found]
                properties:
                  index: {type: integer, minimum: 0}
                  text: {type: string}
                  expected: {type: array, items: {$ref: "#/components/schemas/Span"}}
                  found: {type: array, items: {$ref: "#/components/schemas/Entity"}}
            dropped:
              description: How many golden spans of each other kind were left out.
              type: object
              additionalProperties: {type: integer}
            skipped:
              description: How many rows the file itself marks as rejected or unlabelled, if any.
              type: object
              additionalProperties: {type: integer}
            model: {$ref: "#/components/schemas/Model"}
    Models:
      type: object
      required: [default, models]
      properties:
        default: {$ref: "#/components/schemas/Model"}
        models:
          type: array
          items:
            type: object
            required: [name, version, versions]
            properties:
              name: {type: string}
              version: {type: string, description: The version that is live in the store.}
              versions:
                description: Oldest first. One whose manifest or card is damaged has only `error`.
                type: array
                items:
                  type: object
                  required: [version]
                  properties:
                    version: {type: string}
                    created: {type: string, format: date-time}
                    technique: {type: string}
                    golden: {type: object, description: Scores by golden set.}
                    card: {type: string, contentMediaType: text/markdown}
                    error: {type: string}
    Problem:
      type: object
      required: [type, title, status, code, detail]
      properties:
        type: {const: "about:blank"}
        title: {type: string}
        status: {type: integer}
        detail: {type: string, description: For people. Its wording may change.}
        code:
          description: For programs. It is stable.
          enum:
            - invalid_http
            - invalid_json
            - invalid_encoding
            - incomplete_body
            - unauthorized
            - not_found
            - unknown_model
            - method_not_allowed
            - body_too_large
            - url_too_long
            - unsupported_encoding
            - missing_field
            - unknown_field
            - invalid_field
            - blank_question
            - question_too_long
            - too_many_items
            - invalid_golden_set
            - busy
            - headers_too_large
            - internal_error
            - model_unavailable
