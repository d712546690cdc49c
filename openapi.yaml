openapi: 3.1.0
info:
  title: Dogear
  version: 0.1.0
  description: |
    Page any SQL query over HTTP, and continue in any process. Open a cursor at `/v1/query`, then follow the `Link`
    header until there is none. A token names a position, so any fetch can be repeated.
servers:
  - url: http://127.0.0.1:4680
security: []
paths:
  /v1/query:
    parameters:
      - $ref: '#/components/parameters/limit'
      - $ref: '#/components/parameters/offset'
      - $ref: '#/components/parameters/shape'
      - $ref: '#/components/parameters/format'
      - $ref: '#/components/parameters/count'
      - $ref: '#/components/parameters/bigints'
      - $ref: '#/components/parameters/wait_ms'
      - $ref: '#/components/parameters/on_deadline'
      - $ref: '#/components/parameters/cursor'
      - $ref: '#/components/parameters/ttl_s'
      - $ref: '#/components/parameters/snapshot'
    get:
      operationId: query
      summary: Open a cursor and return its first page
      parameters:
        - $ref: '#/components/parameters/sql'
        - name: params
          in: query
          description: The values of `$1`, `$2` and so on, as the text of a JSON array.
          schema: { type: string }
      responses:
        '200': { $ref: '#/components/responses/Page' }
        '303': { $ref: '#/components/responses/NotYet' }
        '400': { $ref: '#/components/responses/BadRequest' }
        '403': { $ref: '#/components/responses/Forbidden' }
        '410': { $ref: '#/components/responses/Gone' }
        '413': { $ref: '#/components/responses/OverLimit' }
        '429': { $ref: '#/components/responses/TooBusy' }
        '500': { $ref: '#/components/responses/Failed' }
        '503': { $ref: '#/components/responses/Unavailable' }
    post:
      operationId: queryByPost
      summary: Open a cursor and return its first page
      description: The query string overrides the body.
      requestBody:
        required: false
        content:
          application/json:
            schema: { $ref: '#/components/schemas/Query' }
      responses:
        '200': { $ref: '#/components/responses/Page' }
        '303': { $ref: '#/components/responses/NotYet' }
        '400': { $ref: '#/components/responses/BadRequest' }
        '403': { $ref: '#/components/responses/Forbidden' }
        '410': { $ref: '#/components/responses/Gone' }
        '413': { $ref: '#/components/responses/OverLimit' }
        '429': { $ref: '#/components/responses/TooBusy' }
        '500': { $ref: '#/components/responses/Failed' }
        '503': { $ref: '#/components/responses/Unavailable' }
  /v1/cursors/{token}:
    parameters:
      - $ref: '#/components/parameters/token'
    get:
      operationId: fetch
      summary: Return the page that starts at the token's position
      parameters:
        - $ref: '#/components/parameters/limit'
        - $ref: '#/components/parameters/offset'
        - $ref: '#/components/parameters/shape'
        - $ref: '#/components/parameters/format'
        - $ref: '#/components/parameters/count'
        - $ref: '#/components/parameters/bigints'
        - $ref: '#/components/parameters/wait_ms'
        - $ref: '#/components/parameters/on_deadline'
        - $ref: '#/components/parameters/sql'
      responses:
        '200': { $ref: '#/components/responses/Page' }
        '303': { $ref: '#/components/responses/NotYet' }
        '400': { $ref: '#/components/responses/BadRequest' }
        '403': { $ref: '#/components/responses/Forbidden' }
        '410': { $ref: '#/components/responses/Gone' }
        '413': { $ref: '#/components/responses/OverLimit' }
        '429': { $ref: '#/components/responses/TooBusy' }
        '500': { $ref: '#/components/responses/Failed' }
        '503': { $ref: '#/components/responses/Unavailable' }
    post:
      operationId: fetchByPost
      summary: Return the page that starts at the token's position
      description: The body may be that of the first request. The query string overrides it.
      parameters:
        - $ref: '#/components/parameters/limit'
        - $ref: '#/components/parameters/offset'
        - $ref: '#/components/parameters/shape'
        - $ref: '#/components/parameters/format'
        - $ref: '#/components/parameters/count'
        - $ref: '#/components/parameters/bigints'
        - $ref: '#/components/parameters/wait_ms'
        - $ref: '#/components/parameters/on_deadline'
      requestBody:
        required: false
        content:
          application/json:
            schema: { $ref: '#/components/schemas/Query' }
      responses:
        '200': { $ref: '#/components/responses/Page' }
        '303': { $ref: '#/components/responses/NotYet' }
        '400': { $ref: '#/components/responses/BadRequest' }
        '403': { $ref: '#/components/responses/Forbidden' }
        '410': { $ref: '#/components/responses/Gone' }
        '413': { $ref: '#/components/responses/OverLimit' }
        '429': { $ref: '#/components/responses/TooBusy' }
        '500': { $ref: '#/components/responses/Failed' }
        '503': { $ref: '#/components/responses/Unavailable' }
    delete:
      operationId: close
      summary: Close the cursor
      responses:
        '204':
          description: The cursor is closed, or was gone already.
        '400': { $ref: '#/components/responses/BadRequest' }
        '403': { $ref: '#/components/responses/Forbidden' }
        '410': { $ref: '#/components/responses/Gone' }
        '429': { $ref: '#/components/responses/TooBusy' }
        '500': { $ref: '#/components/responses/Failed' }
        '503': { $ref: '#/components/responses/Unavailable' }
  /v1/cursors/{token}/state:
    parameters:
      - $ref: '#/components/parameters/token'
    get:
      operationId: describeCursor
      summary: Show the operators as they are saved at the token's position
      responses:
        '200':
          description: The operator tree.
          content:
            application/json:
              schema: { $ref: '#/components/schemas/CursorState' }
        '400': { $ref: '#/components/responses/BadRequest' }
        '403': { $ref: '#/components/responses/Forbidden' }
        '410': { $ref: '#/components/responses/Gone' }
        '429': { $ref: '#/components/responses/TooBusy' }
        '500': { $ref: '#/components/responses/Failed' }
        '503': { $ref: '#/components/responses/Unavailable' }
  /v1/statements:
    post:
      operationId: runStatements
      summary: Run statements that define tables or change rows, as one commit
      parameters:
        - $ref: '#/components/parameters/Idempotency-Key'
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: '#/components/schemas/Statements' }
      responses:
        '200':
          description: All the statements are committed.
          content:
            application/json:
              schema: { $ref: '#/components/schemas/StatementResults' }
        '400': { $ref: '#/components/responses/BadRequest' }
        '403': { $ref: '#/components/responses/Forbidden' }
        '413': { $ref: '#/components/responses/OverLimit' }
        '429': { $ref: '#/components/responses/TooBusy' }
        '500': { $ref: '#/components/responses/Failed' }
        '503': { $ref: '#/components/responses/Unavailable' }
  /v1/tables:
    get:
      operationId: listTables
      summary: List the tables and views by name
      responses:
        '200':
          description: The tables at the latest snapshot.
          content:
            application/json:
              schema: { $ref: '#/components/schemas/Tables' }
        '403': { $ref: '#/components/responses/Forbidden' }
        '429': { $ref: '#/components/responses/TooBusy' }
        '500': { $ref: '#/components/responses/Failed' }
        '503': { $ref: '#/components/responses/Unavailable' }
  /v1/tables/{name}:
    parameters:
      - $ref: '#/components/parameters/name'
    get:
      operationId: describeTable
      summary: Describe a table or view
      responses:
        '200':
          description: The table at the latest snapshot.
          content:
            application/json:
              schema: { $ref: '#/components/schemas/Table' }
        '400': { $ref: '#/components/responses/BadRequest' }
        '403': { $ref: '#/components/responses/Forbidden' }
        '404': { $ref: '#/components/responses/NotFound' }
        '429': { $ref: '#/components/responses/TooBusy' }
        '500': { $ref: '#/components/responses/Failed' }
        '503': { $ref: '#/components/responses/Unavailable' }
  /v1/tables/{name}/changes:
    parameters:
      - $ref: '#/components/parameters/name'
    get:
      operationId: followTable
      summary: Open a change feed on a table or materialized view and return its first page
      description: |
        The present rows come first, then each commit's net change, removals before additions. Continue at
        `/v1/cursors/{token}`. A page waits up to `wait_ms` for an item, and may then be empty. With
        `Accept: text/event-stream` the reply is an endless stream of events.
      parameters:
        - name: since
          in: query
          description: Gives only the changes after this snapshot.
          schema: { type: integer, minimum: 0 }
        - name: where
          in: query
          description: Written as `where.COLUMN=VALUE`. Keeps the rows in which each such column has its value.
          schema: { type: object, additionalProperties: { type: string } }
        - name: Last-Event-ID
          in: header
          description: A feed's token, such as the id of an event. It goes before any other token.
          schema: { $ref: '#/components/schemas/Token' }
        - $ref: '#/components/parameters/limit'
        - $ref: '#/components/parameters/shape'
        - $ref: '#/components/parameters/bigints'
        - $ref: '#/components/parameters/wait_ms'
        - $ref: '#/components/parameters/cursor'
        - $ref: '#/components/parameters/ttl_s'
        - $ref: '#/components/parameters/snapshot'
      responses:
        '200': { $ref: '#/components/responses/Changes' }
        '400': { $ref: '#/components/responses/BadRequest' }
        '403': { $ref: '#/components/responses/Forbidden' }
        '404': { $ref: '#/components/responses/NotFound' }
        '410': { $ref: '#/components/responses/Gone' }
        '413': { $ref: '#/components/responses/OverLimit' }
        '429': { $ref: '#/components/responses/TooBusy' }
        '500': { $ref: '#/components/responses/Failed' }
        '503': { $ref: '#/components/responses/Unavailable' }
  /v1/tables/{name}/partitions:
    parameters:
      - $ref: '#/components/parameters/name'
    get:
      operationId: listPartitions
      summary: List a table's partitions, or find some by value or by bounds
      parameters:
        - name: where
          in: query
          description: Written as `where.COLUMN=VALUE`. Keeps the partitions that take rows with this value in a key column.
          schema: { type: object, additionalProperties: { type: string } }
        - name: from
          in: query
          description: Keeps the ranges that have keys from this value on.
          schema: { type: string }
        - name: to
          in: query
          description: Keeps the ranges that have keys below this value.
          schema: { type: string }
      responses:
        '200':
          description: The partitions, in the order of their bounds.
          content:
            application/json:
              schema:
                type: object
                additionalProperties: false
                required: [data]
                properties:
                  data: { type: array, items: { $ref: '#/components/schemas/Partition' } }
        '400': { $ref: '#/components/responses/BadRequest' }
        '403': { $ref: '#/components/responses/Forbidden' }
        '404': { $ref: '#/components/responses/NotFound' }
        '429': { $ref: '#/components/responses/TooBusy' }
        '500': { $ref: '#/components/responses/Failed' }
        '503': { $ref: '#/components/responses/Unavailable' }
  /v1/tables/{name}/partitions/{partition}:
    parameters:
      - $ref: '#/components/parameters/name'
      - { name: partition, in: path, required: true, schema: { type: string } }
    get:
      operationId: describePartition
      summary: Describe one partition, of either level
      responses:
        '200':
          description: The partition at the latest snapshot.
          content:
            application/json:
              schema: { $ref: '#/components/schemas/Partition' }
        '400': { $ref: '#/components/responses/BadRequest' }
        '403': { $ref: '#/components/responses/Forbidden' }
        '404': { $ref: '#/components/responses/NotFound' }
        '429': { $ref: '#/components/responses/TooBusy' }
        '500': { $ref: '#/components/responses/Failed' }
        '503': { $ref: '#/components/responses/Unavailable' }
  /v1/tables/{name}/rows:
    parameters:
      - $ref: '#/components/parameters/name'
    get:
      operationId: readTable
      summary: Open a cursor on a table or view and return its first page
      parameters:
        - {
            name: partition,
            in: query,
            description: Reads only the partition with this name.,
            schema: { type: string },
          }
        - $ref: '#/components/parameters/limit'
        - $ref: '#/components/parameters/offset'
        - $ref: '#/components/parameters/shape'
        - $ref: '#/components/parameters/format'
        - $ref: '#/components/parameters/count'
        - $ref: '#/components/parameters/bigints'
        - $ref: '#/components/parameters/wait_ms'
        - $ref: '#/components/parameters/on_deadline'
        - $ref: '#/components/parameters/cursor'
        - $ref: '#/components/parameters/ttl_s'
        - $ref: '#/components/parameters/snapshot'
      responses:
        '200': { $ref: '#/components/responses/Page' }
        '303': { $ref: '#/components/responses/NotYet' }
        '400': { $ref: '#/components/responses/BadRequest' }
        '403': { $ref: '#/components/responses/Forbidden' }
        '404': { $ref: '#/components/responses/NotFound' }
        '410': { $ref: '#/components/responses/Gone' }
        '413': { $ref: '#/components/responses/OverLimit' }
        '429': { $ref: '#/components/responses/TooBusy' }
        '500': { $ref: '#/components/responses/Failed' }
        '503': { $ref: '#/components/responses/Unavailable' }
    post:
      operationId: loadTable
      summary: Load a file as one commit, creating the table if need be
      parameters:
        - $ref: '#/components/parameters/Idempotency-Key'
        - name: mode
          in: query
          description: '`replace` replaces the rows only. `upsert` replaces the rows that have the same primary key.'
          schema: { enum: [append, replace, upsert], default: append }
        - name: format
          in: query
          description: Stands in for the `Content-Type`.
          schema: { enum: [csv, csv-raw, tsv, json, ndjson, parquet, arrow] }
        - name: key
          in: query
          description: The columns of a new table's primary key, with commas between them.
          schema: { type: string }
        - name: types
          in: query
          description: Types for columns of a new table, like `zip:text,price:numeric(9,2)`.
          schema: { type: string }
        - name: delimiter
          in: query
          description: The character between cells, or `tab`.
          schema: { type: string }
        - name: quotes
          in: query
          description: With `none`, a quote in a CSV file is a character like any other.
          schema: { enum: [double, none], default: double }
        - name: header_row
          in: query
          description: The line that names the columns, or 0 if none does.
          schema: { type: integer, minimum: 0, maximum: 10000 }
        - name: date_order
          in: query
          description: For dates like `01/02/03`.
          schema: { enum: [dmy, mdy, ymd] }
        - name: decimal_mark
          in: query
          description: For numbers like `1.234`.
          schema: { enum: [point, comma, '.', ','] }
        - name: null_text
          in: query
          description: Cells that stand for NULL, with commas between them.
          schema: { type: string }
        - name: empty_rows
          in: query
          description: Whether a row with no values is passed over or loaded. By default only a file of one column keeps it.
          schema: { enum: [skip, keep] }
        - name: encoding
          in: query
          description: A WHATWG label, such as `windows-1252`.
          schema: { type: string, default: utf-8 }
        - name: rows_key
          in: query
          description: The member of a JSON object that holds the rows.
          schema: { type: string, default: data }
        - name: nanoseconds
          in: query
          description: For times in Parquet and Arrow that are finer than microseconds.
          schema: { enum: [refuse, truncate], default: refuse }
        - name: Content-Encoding
          in: header
          description: A gzipped file is also recognized without it.
          schema: { enum: [identity, gzip] }
      requestBody:
        required: true
        content:
          text/csv:
            schema: { type: string }
          text/tab-separated-values:
            schema: { type: string }
          application/json:
            schema: { type: [array, object], items: { type: object } }
          application/x-ndjson:
            schema: { type: string }
          application/vnd.apache.parquet: {}
          application/vnd.apache.arrow.file: {}
          application/vnd.apache.arrow.stream: {}
      responses:
        '200':
          description: The whole file is committed.
          content:
            application/json:
              schema: { $ref: '#/components/schemas/Load' }
        '400': { $ref: '#/components/responses/BadRequest' }
        '403': { $ref: '#/components/responses/Forbidden' }
        '413': { $ref: '#/components/responses/OverLimit' }
        '429': { $ref: '#/components/responses/TooBusy' }
        '500': { $ref: '#/components/responses/Failed' }
        '503': { $ref: '#/components/responses/Unavailable' }
  /v1/exports:
    post:
      operationId: createExport
      summary: Start writing a query's result to a file
      parameters:
        - name: Idempotency-Key
          in: header
          description: For as long as the export exists, the same request with the same key gets that export.
          schema: { type: string, maxLength: 255 }
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: '#/components/schemas/ExportRequest' }
      responses:
        '202': { $ref: '#/components/responses/Export' }
        '400': { $ref: '#/components/responses/BadRequest' }
        '403': { $ref: '#/components/responses/Forbidden' }
        '404': { $ref: '#/components/responses/NotFound' }
        '413': { $ref: '#/components/responses/OverLimit' }
        '429': { $ref: '#/components/responses/TooBusy' }
        '500': { $ref: '#/components/responses/Failed' }
        '503': { $ref: '#/components/responses/Unavailable' }
    get:
      operationId: listExports
      summary: List the caller's exports, newest first
      responses:
        '200':
          description: The exports that have not expired.
          content:
            application/json:
              schema: { $ref: '#/components/schemas/Exports' }
        '403': { $ref: '#/components/responses/Forbidden' }
        '429': { $ref: '#/components/responses/TooBusy' }
        '500': { $ref: '#/components/responses/Failed' }
        '503': { $ref: '#/components/responses/Unavailable' }
  /v1/exports/{id}:
    parameters:
      - $ref: '#/components/parameters/id'
    get:
      operationId: describeExport
      summary: Show an export's status and progress
      responses:
        '200': { $ref: '#/components/responses/Export' }
        '400': { $ref: '#/components/responses/BadRequest' }
        '403': { $ref: '#/components/responses/Forbidden' }
        '404': { $ref: '#/components/responses/NotFound' }
        '429': { $ref: '#/components/responses/TooBusy' }
        '500': { $ref: '#/components/responses/Failed' }
        '503': { $ref: '#/components/responses/Unavailable' }
    delete:
      operationId: deleteExport
      summary: Cancel an export and remove its file
      responses:
        '204':
          description: The export is gone.
        '400': { $ref: '#/components/responses/BadRequest' }
        '403': { $ref: '#/components/responses/Forbidden' }
        '404': { $ref: '#/components/responses/NotFound' }
        '429': { $ref: '#/components/responses/TooBusy' }
        '500': { $ref: '#/components/responses/Failed' }
        '503': { $ref: '#/components/responses/Unavailable' }
  /v1/exports/{id}/pause:
    parameters:
      - $ref: '#/components/parameters/id'
    post:
      operationId: pauseExport
      summary: Stop work on an export, keeping what is done
      responses:
        '200': { $ref: '#/components/responses/Export' }
        '400': { $ref: '#/components/responses/BadRequest' }
        '403': { $ref: '#/components/responses/Forbidden' }
        '404': { $ref: '#/components/responses/NotFound' }
        '429': { $ref: '#/components/responses/TooBusy' }
        '500': { $ref: '#/components/responses/Failed' }
        '503': { $ref: '#/components/responses/Unavailable' }
  /v1/exports/{id}/resume:
    parameters:
      - $ref: '#/components/parameters/id'
    post:
      operationId: resumeExport
      summary: Go on with a paused export
      responses:
        '200': { $ref: '#/components/responses/Export' }
        '400': { $ref: '#/components/responses/BadRequest' }
        '403': { $ref: '#/components/responses/Forbidden' }
        '404': { $ref: '#/components/responses/NotFound' }
        '429': { $ref: '#/components/responses/TooBusy' }
        '500': { $ref: '#/components/responses/Failed' }
        '503': { $ref: '#/components/responses/Unavailable' }
  /v1/exports/{id}/download:
    parameters:
      - $ref: '#/components/parameters/id'
    get:
      operationId: downloadExport
      summary: Return the file of an export that has succeeded and is not split
      description: A damaged part after the first that is sent breaks the connection. HEAD gives the headers alone.
      parameters:
        - name: Range
          in: header
          description: One range of bytes. Several get the whole file.
          schema: { type: string, examples: [bytes=1048576-] }
        - name: If-Range
          in: header
          description: The `ETag` of an earlier download. If it does not match, the whole file is sent.
          schema: { type: string }
      responses:
        '200': { $ref: '#/components/responses/File' }
        '206': { $ref: '#/components/responses/File' }
        '400': { $ref: '#/components/responses/BadRequest' }
        '403': { $ref: '#/components/responses/Forbidden' }
        '404': { $ref: '#/components/responses/NotFound' }
        '409': { $ref: '#/components/responses/NotReady' }
        '416': { $ref: '#/components/responses/BadRange' }
        '429': { $ref: '#/components/responses/TooBusy' }
        '500': { $ref: '#/components/responses/Failed' }
        '503': { $ref: '#/components/responses/Unavailable' }
  /v1/exports/{id}/manifest:
    parameters:
      - $ref: '#/components/parameters/id'
    get:
      operationId: describeExportFiles
      summary: List the files of an export that has succeeded
      responses:
        '200':
          description: The manifest.
          content:
            application/json:
              schema: { $ref: '#/components/schemas/Manifest' }
        '400': { $ref: '#/components/responses/BadRequest' }
        '403': { $ref: '#/components/responses/Forbidden' }
        '404': { $ref: '#/components/responses/NotFound' }
        '409': { $ref: '#/components/responses/NotReady' }
        '429': { $ref: '#/components/responses/TooBusy' }
        '500': { $ref: '#/components/responses/Failed' }
        '503': { $ref: '#/components/responses/Unavailable' }
  /v1/exports/{id}/files/{number}:
    parameters:
      - $ref: '#/components/parameters/id'
      - name: number
        in: path
        required: true
        description: The file's place in the manifest, from 0.
        schema: { type: integer, minimum: 0 }
    get:
      operationId: downloadExportFile
      summary: Return one of the files that an export's manifest lists
      description: A damaged part after the first that is sent breaks the connection. HEAD gives the headers alone.
      parameters:
        - name: Range
          in: header
          description: One range of bytes. Several get the whole file.
          schema: { type: string, examples: [bytes=1048576-] }
        - name: If-Range
          in: header
          description: The `ETag` of an earlier download. If it does not match, the whole file is sent.
          schema: { type: string }
      responses:
        '200': { $ref: '#/components/responses/File' }
        '206': { $ref: '#/components/responses/File' }
        '400': { $ref: '#/components/responses/BadRequest' }
        '403': { $ref: '#/components/responses/Forbidden' }
        '404': { $ref: '#/components/responses/NotFound' }
        '409': { $ref: '#/components/responses/NotReady' }
        '416': { $ref: '#/components/responses/BadRange' }
        '429': { $ref: '#/components/responses/TooBusy' }
        '500': { $ref: '#/components/responses/Failed' }
        '503': { $ref: '#/components/responses/Unavailable' }
  /healthz:
    get:
      operationId: health
      summary: Say that the process lives
      responses:
        '200':
          description: It lives.
          content:
            application/json:
              schema: { $ref: '#/components/schemas/Status' }
  /readyz:
    get:
      operationId: readiness
      summary: Say that the process has started and is not draining
      responses:
        '200':
          description: It is ready.
          content:
            application/json:
              schema: { $ref: '#/components/schemas/Status' }
        '503':
          description: It has been told to stop.
          content:
            application/json:
              schema: { $ref: '#/components/schemas/Status' }
  /metrics:
    get:
      operationId: metrics
      summary: Return metrics for Prometheus
      responses:
        '200':
          description: The text exposition format.
          content:
            text/plain:
              schema: { type: string }
        '403': { $ref: '#/components/responses/Forbidden' }
  /openapi.yaml:
    get:
      operationId: openapi
      summary: Return this document
      responses:
        '200':
          description: This document.
          content:
            application/yaml:
              schema: { type: string }
        '403': { $ref: '#/components/responses/Forbidden' }
        '429': { $ref: '#/components/responses/TooBusy' }
components:
  parameters:
    token:
      name: token
      in: path
      required: true
      schema: { $ref: '#/components/schemas/Token' }
    name:
      name: name
      in: path
      required: true
      description: The table's exact name, without quotes.
      schema: { type: string }
    id:
      name: id
      in: path
      required: true
      description: The export's id.
      schema: { type: string }
    Idempotency-Key:
      name: Idempotency-Key
      in: header
      description: For the time of `--retain` (three days by default), the same request with the same key gets the first answer and changes nothing.
      schema: { type: string, maxLength: 255 }
    sql:
      name: sql
      in: query
      description: One query. Required to open a cursor; beside a token it must be the cursor's own.
      schema: { type: string }
    limit:
      name: limit
      in: query
      description: Rows wanted; 1000 in `json`. In another format with no `limit` the whole result is streamed, and a failure breaks the connection.
      schema: { type: integer, minimum: 1, maximum: 100000 }
    offset:
      name: offset
      in: query
      description: Start at this row of the result, from 0. Ignored when `sql` is repeated beside a token.
      schema: { type: integer, minimum: 0 }
    shape:
      name: shape
      in: query
      description: The form of a row in `json` and `ndjson`.
      schema: { enum: [objects, arrays], default: objects }
    format:
      name: format
      in: query
      description: Overrides `Accept`. `csv` defuses spreadsheet formulas; `csv-raw` changes nothing.
      schema: { enum: [json, ndjson, csv, csv-raw, arrow], default: json }
    count:
      name: count
      in: query
      description: Add the exact row count at the same snapshot.
      schema: { type: boolean, default: false }
    bigints:
      name: bigints
      in: query
      description: With `auto`, a bigint is a string only beyond ±(2^53 − 1).
      schema: { enum: [auto, string], default: auto }
    wait_ms:
      name: wait_ms
      in: query
      description: The deadline of this request. With 0 it stops as soon as it has made any progress.
      schema: { type: integer, minimum: 0, maximum: 300000, default: 25000 }
    on_deadline:
      name: on_deadline
      in: query
      description: If the deadline comes before any row, answer with a 303, or with an empty 200.
      schema: { enum: [redirect, empty], default: redirect }
    cursor:
      name: cursor
      in: query
      description: Continue this cursor instead of opening one. An empty value counts as absent.
      schema: { type: string }
    ttl_s:
      name: ttl_s
      in: query
      description: On opening, the idle time before expiry. Each fetch renews it.
      schema: { type: integer, minimum: 1, maximum: 604800, default: 3600 }
    snapshot:
      name: snapshot
      in: query
      description: On opening, an earlier snapshot to read.
      schema: { type: integer, minimum: 0 }
  headers:
    Retry-After:
      description: Seconds to wait. The same token works afterwards.
      required: true
      schema: { type: integer }
  responses:
    Page:
      description: A page of rows, or with no `limit` in a format other than `json`, all the remaining rows. A feed's token gives changes.
      headers:
        Link:
          description: The next page, while there is one. Behind a proxy it may be relative to the request.
          schema: { type: string, pattern: '^<[^>]+>; rel="next"$' }
        Dogear-Next-Cursor:
          description: The token of the next page, while there is one.
          schema: { $ref: '#/components/schemas/Token' }
        Dogear-Snapshot:
          description: The snapshot that is read, in formats other than `json`.
          schema: { type: integer }
        Dogear-Total:
          description: With `count`, the row count, in formats other than `json`.
          schema: { type: integer }
      content:
        application/json:
          schema:
            oneOf: [{ $ref: '#/components/schemas/Page' }, { $ref: '#/components/schemas/Changes' }]
        text/event-stream:
          schema: { $ref: '#/components/schemas/Events' }
        application/x-ndjson:
          schema: { type: string, description: One row a line. }
        text/csv:
          schema: { type: string, description: Each page starts with a header row. }
        application/vnd.apache.arrow.stream:
          schema: { type: string, format: binary, description: Each reply is one complete Arrow IPC stream. }
    Changes:
      description: A page of a feed, or its events.
      headers:
        Link:
          description: The next page. Behind a proxy it may be relative to the request.
          schema: { type: string, pattern: '^<[^>]+>; rel="next"$' }
        Dogear-Next-Cursor:
          description: The token of the next page.
          schema: { $ref: '#/components/schemas/Token' }
      content:
        application/json:
          schema: { $ref: '#/components/schemas/Changes' }
        text/event-stream:
          schema: { $ref: '#/components/schemas/Events' }
    NotYet:
      description: The deadline came before any row, or before `total`. The work so far is saved.
      headers:
        Location:
          description: Where to go on, with the same page options.
          required: true
          schema: { type: string, format: uri-reference }
        Dogear-Next-Cursor:
          required: true
          schema: { $ref: '#/components/schemas/Token' }
      content:
        application/json:
          schema:
            type: object
            additionalProperties: false
            required: [next_cursor, progress]
            properties:
              next_cursor: { $ref: '#/components/schemas/Token' }
              progress: { $ref: '#/components/schemas/Progress' }
    Export:
      description: The export as it is now.
      content:
        application/json:
          schema: { $ref: '#/components/schemas/Export' }
    File:
      description: The export's parts end to end, or with 206 the range that was asked for.
      headers:
        Content-Length: { required: true, schema: { type: integer } }
        Content-Disposition: { required: true, schema: { type: string } }
        Content-Range: { description: With 206., schema: { type: string, pattern: '^bytes \d+-\d+/\d+$' } }
        Accept-Ranges: { required: true, schema: { const: bytes } }
        ETag: { required: true, schema: { type: string } }
      content:
        application/x-ndjson: { schema: {} }
        text/csv: { schema: {} }
        application/vnd.apache.parquet: { schema: {} }
        application/vnd.apache.arrow.file: { schema: {} }
        application/gzip: { schema: {} }
    BadRequest:
      description: A bad request, a damaged token, an SQL or data error, or an unreadable file.
      content:
        application/problem+json:
          schema: { $ref: '#/components/schemas/Problem' }
    Forbidden:
      description: The `Host` or `Origin` header is foreign.
      content:
        application/problem+json:
          schema: { $ref: '#/components/schemas/Problem' }
    NotFound:
      description: There is no such table, export or route.
      content:
        application/problem+json:
          schema: { $ref: '#/components/schemas/Problem' }
    NotReady:
      description: The export is unfinished, or has failed.
      content:
        application/problem+json:
          schema: { $ref: '#/components/schemas/Problem' }
    BadRange:
      description: The range lies outside the file.
      headers:
        Content-Range: { required: true, schema: { type: string, pattern: '^bytes \*/\d+$' } }
      content:
        application/problem+json:
          schema: { $ref: '#/components/schemas/Problem' }
    Gone:
      description: The cursor has expired, was closed, was lost with Redis, or is another caller's. Or a feed has ended, or fallen behind what is retained.
      content:
        application/problem+json:
          schema: { $ref: '#/components/schemas/Problem' }
    OverLimit:
      description: A stated limit is exceeded.
      content:
        application/problem+json:
          schema: { $ref: '#/components/schemas/Problem' }
    TooBusy:
      description: The server has no room for the request, or other writes kept changing the tables that this one reads.
      headers:
        Retry-After: { $ref: '#/components/headers/Retry-After' }
      content:
        application/problem+json:
          schema: { $ref: '#/components/schemas/Problem' }
    Failed:
      description: Stored data is damaged, or Dogear failed unexpectedly.
      content:
        application/problem+json:
          schema: { $ref: '#/components/schemas/Problem' }
    Unavailable:
      description: A store is out of reach, or holds what only a newer process can read.
      headers:
        Retry-After: { $ref: '#/components/headers/Retry-After' }
      content:
        application/problem+json:
          schema: { $ref: '#/components/schemas/Problem' }
  schemas:
    Token: { type: string, pattern: '^[A-Za-z0-9_-]{1,64}$' }
    Progress: { type: number, minimum: 0, maximum: 1, description: An estimate of the share of the work that is done. }
    Count: { type: integer, minimum: 0 }
    Value:
      type: [string, number, boolean, array, object, 'null']
      description: |
        A numeric, a bigint beyond ±(2^53 − 1), NaN and the infinities are strings. Dates and times are ISO 8601.
        An interval, uuid or bytea is PostgreSQL's text. Arrays, json and jsonb are natural JSON values.
    Parameters:
      type: array
      description: The values of `$1`, `$2` and so on. A number keeps all its digits.
      items: { $ref: '#/components/schemas/Value' }
    Columns:
      type: array
      items:
        type: object
        additionalProperties: false
        required: [name, type]
        properties:
          name: { type: string }
          type: { type: string, examples: [bigint, 'numeric(10,2)', 'text[]'] }
    Query:
      type: object
      description: Each option means what the query parameter of its name means.
      properties:
        sql: { type: string }
        params: { $ref: '#/components/schemas/Parameters' }
        limit: { $ref: '#/components/parameters/limit/schema' }
        offset: { $ref: '#/components/parameters/offset/schema' }
        shape: { $ref: '#/components/parameters/shape/schema' }
        format: { $ref: '#/components/parameters/format/schema' }
        count: { $ref: '#/components/parameters/count/schema' }
        bigints: { $ref: '#/components/parameters/bigints/schema' }
        wait_ms: { $ref: '#/components/parameters/wait_ms/schema' }
        on_deadline: { $ref: '#/components/parameters/on_deadline/schema' }
        cursor: { $ref: '#/components/parameters/cursor/schema' }
        ttl_s: { $ref: '#/components/parameters/ttl_s/schema' }
        snapshot: { $ref: '#/components/parameters/snapshot/schema' }
    Page:
      type: object
      additionalProperties: false
      required: [columns, data, offset, has_more, next_cursor, prev_cursor, snapshot, expires_at]
      properties:
        columns: { $ref: '#/components/schemas/Columns' }
        data:
          type: array
          items:
            oneOf:
              - { type: object, additionalProperties: { $ref: '#/components/schemas/Value' } }
              - { type: array, items: { $ref: '#/components/schemas/Value' } }
        offset: { $ref: '#/components/schemas/Count' }
        has_more: { type: boolean }
        next_cursor:
          oneOf: [{ $ref: '#/components/schemas/Token' }, { type: 'null' }]
        prev_cursor:
          description: Points `limit` rows before this page, or at row 0.
          oneOf: [{ $ref: '#/components/schemas/Token' }, { type: 'null' }]
        snapshot: { $ref: '#/components/schemas/Count' }
        expires_at:
          description: Null if the result ended in its first page, so that no cursor is kept.
          type: [string, 'null']
          format: date-time
        total: { $ref: '#/components/schemas/Count' }
        progress: { $ref: '#/components/schemas/Progress' }
    Changes:
      type: object
      additionalProperties: false
      required: [columns, data, has_more, next_cursor, snapshot, up_to_date, expires_at]
      properties:
        columns: { $ref: '#/components/schemas/Columns' }
        data:
          type: array
          items:
            type: object
            additionalProperties: false
            required: [snapshot, diff, row]
            properties:
              snapshot: { $ref: '#/components/schemas/Count' }
              diff: { enum: [1, -1] }
              row:
                oneOf:
                  - { type: object, additionalProperties: { $ref: '#/components/schemas/Value' } }
                  - { type: array, items: { $ref: '#/components/schemas/Value' } }
        has_more: { const: true }
        next_cursor: { $ref: '#/components/schemas/Token' }
        snapshot: { $ref: '#/components/schemas/Count' }
        up_to_date:
          description: Whether the reader now has all of `snapshot`, the latest that the server has seen.
          type: boolean
        expires_at: { type: string, format: date-time }
    Events:
      description: |
        A feed as server-sent events. Each item is a `message`, with the token of the position after it as its id. The
        others are `columns`, first; `up_to_date`, with `{snapshot}`; and `error`, last, with a problem document.
      type: string
    CursorState:
      type: object
      additionalProperties: false
      required: [checkpoint_bytes, offset, snapshot, plan]
      properties:
        checkpoint_bytes: { $ref: '#/components/schemas/Count' }
        offset: { $ref: '#/components/schemas/Count' }
        snapshot: { $ref: '#/components/schemas/Count' }
        plan: { $ref: '#/components/schemas/Operator' }
    Operator:
      type: object
      additionalProperties: false
      required: [operator, rows, used, state, inputs]
      properties:
        operator:
          type: string
          description: One of the operators that docs/explain.md lists.
          examples: [Scan, Sort, HashJoin, Window, Expand, Append, With, Spool, SpoolScan, Recursive]
        table: { type: string, description: The table that it reads. }
        spool:
          { type: integer, description: 'The number of a Spool or Recursive, and of each SpoolScan that reads it.' }
        rows: { type: integer, description: Rows that its consumer has taken. }
        used: { type: integer, description: Rows that are passed over when it resumes from this state. }
        state: { type: object, description: Its saved fields. They may change between releases. }
        inputs: { type: array, items: { $ref: '#/components/schemas/Operator' } }
    Statements:
      type: object
      required: [sql]
      properties:
        sql: { type: string }
        params: { $ref: '#/components/schemas/Parameters' }
        shape: { $ref: '#/components/parameters/shape/schema' }
        bigints: { $ref: '#/components/parameters/bigints/schema' }
    StatementResults:
      type: object
      additionalProperties: false
      required: [snapshot, results]
      properties:
        snapshot: { $ref: '#/components/schemas/Count' }
        results:
          type: array
          items:
            type: object
            additionalProperties: false
            required: [command, row_count]
            properties:
              command: { type: string, examples: [INSERT, UPDATE, CREATE TABLE, CREATE TABLE AS, ALTER TABLE] }
              row_count: { $ref: '#/components/schemas/Count' }
              columns: { $ref: '#/components/schemas/Columns' }
              data:
                description: The rows of RETURNING, as in a page. One request may return 4 MB.
                $ref: '#/components/schemas/Page/properties/data'
    Load:
      type: object
      additionalProperties: false
      required: [snapshot, row_count, columns, notes]
      properties:
        notes:
          type: array
          items: { type: string }
          description: What was passed over, rewritten or kept as text.
        snapshot: { $ref: '#/components/schemas/Count' }
        row_count: { $ref: '#/components/schemas/Count' }
        columns: { $ref: '#/components/schemas/Columns' }
    Table:
      type: object
      additionalProperties: false
      required: [name, kind, columns, row_count, primary_key, indexes, clustered_by, checks, partitioned_by, partitions]
      properties:
        name: { type: string }
        kind: { enum: [table, view, materialized view] }
        columns:
          type: array
          items:
            type: object
            additionalProperties: false
            required: [name, type, nullable, default, identity]
            properties:
              name: { type: string }
              type: { $ref: '#/components/schemas/Columns/items/properties/type' }
              nullable: { type: boolean }
              default: { type: [string, 'null'], description: An SQL expression. }
              identity: { enum: [always, by default, null] }
        row_count: { type: [integer, 'null'], minimum: 0, description: Null for a view. }
        primary_key: { type: [array, 'null'], items: { type: string } }
        indexes:
          type: array
          description: Those of the primary key and unique constraints too.
          items:
            type: object
            additionalProperties: false
            required: [name, unique, columns]
            properties:
              name: { type: string }
              unique: { type: boolean }
              columns:
                type: array
                items:
                  type: object
                  additionalProperties: false
                  required: [name, descending, nulls_first]
                  properties:
                    name: { type: string }
                    descending: { type: boolean }
                    nulls_first: { type: boolean }
        clustered_by: { type: [string, 'null'], description: The index in whose order the rows are kept. }
        sync:
          type: object
          description: Present if `dogear sync-postgres` made the table.
          additionalProperties: false
          required: [name, followed, synced_at, lag_seconds, retained_log_bytes, error]
          properties:
            name: { type: string }
            followed: { type: boolean, description: A followed table refuses other writes. }
            synced_at:
              type: string
              format: date-time
              description: The table has all that the source committed before this time.
            lag_seconds: { type: number, minimum: 0, description: The time since then. }
            retained_log_bytes:
              type: [integer, 'null']
              description: The log that the source keeps for the follower, as that last saw it.
            error: { type: [string, 'null'], description: Why the follower has stopped. }
        checks:
          type: array
          items:
            type: object
            additionalProperties: false
            required: [name, condition]
            properties:
              name: { type: string }
              condition: { type: string }
        partitioned_by: { type: [string, 'null'], examples: ['RANGE (day)', 'REFERENCE (order_id) TO orders'] }
        partitions: { type: array, items: { $ref: '#/components/schemas/Partition' } }
    Partition:
      type: object
      additionalProperties: false
      required: [name, bounds, row_count]
      properties:
        name: { type: string }
        bounds: { type: string, description: 'As SQL writes them: `FOR VALUES ...` or `DEFAULT`.' }
        from:
          type: array
          description: Where a range starts, as text for each key column. Null is MINVALUE or MAXVALUE.
          items: { type: [string, 'null'] }
        to: { type: array, description: The first key after a range., items: { type: [string, 'null'] } }
        values: { type: array, description: 'Of a list, as text.', items: { type: [string, 'null'] } }
        modulus: { type: integer }
        remainder: { type: integer }
        default: { const: true }
        row_count: { $ref: '#/components/schemas/Count' }
        partitioned_by: { type: string, description: Present if it is divided again. }
        partitions: { type: array, items: { $ref: '#/components/schemas/Partition' } }
    Tables:
      type: object
      additionalProperties: false
      required: [data]
      properties:
        data: { type: array, items: { $ref: '#/components/schemas/Table' } }
    ExportRequest:
      type: object
      required: [sql]
      properties:
        sql: { type: string }
        params: { $ref: '#/components/schemas/Parameters' }
        snapshot: { type: integer, minimum: 0, description: An earlier snapshot to read. }
        format: { enum: [ndjson, csv, csv-raw, parquet, arrow], default: ndjson }
        compression: { enum: [none, gzip], default: none }
        partition_by: { type: string, description: A column of the result. Each of its values gets a file. }
        partitions_of: { type: string, description: A partitioned table of the query. Each partition gets a file. }
    Export:
      type: object
      additionalProperties: false
      required:
        [id, status, snapshot, format, compression, columns, rows, bytes, progress, created_at, expires_at, parts]
      properties:
        id: { type: string, pattern: '^[0-9a-f]{32}$' }
        status: { enum: [queued, running, paused, succeeded, failed] }
        snapshot: { $ref: '#/components/schemas/Count' }
        format: { $ref: '#/components/schemas/ExportRequest/properties/format' }
        compression: { $ref: '#/components/schemas/ExportRequest/properties/compression' }
        partition_by: { type: string }
        partitions_of: { type: string }
        columns: { $ref: '#/components/schemas/Columns' }
        rows: { $ref: '#/components/schemas/Count' }
        bytes: { $ref: '#/components/schemas/Count' }
        progress: { $ref: '#/components/schemas/Progress' }
        created_at: { type: string, format: date-time }
        expires_at: { type: [string, 'null'], format: date-time, description: Null until it has succeeded or failed. }
        parts:
          type: array
          description: Those written so far. Once it has succeeded, the file is these end to end. Empty if it is split.
          items:
            type: object
            additionalProperties: false
            required: [rows, bytes, sha256]
            properties:
              rows: { $ref: '#/components/schemas/Count' }
              bytes: { $ref: '#/components/schemas/Count' }
              sha256: { type: string, pattern: '^[0-9a-f]{64}$' }
        error:
          type: object
          description: Why it failed.
          additionalProperties: false
          required: [code, detail]
          properties:
            code: { $ref: '#/components/schemas/Problem/properties/code' }
            detail: { type: string }
            sqlstate: { $ref: '#/components/schemas/Problem/properties/sqlstate' }
            position: { $ref: '#/components/schemas/Problem/properties/position' }
            hint: { type: string }
    Manifest:
      type: object
      additionalProperties: false
      required: [id, snapshot, format, compression, columns, rows, bytes, files]
      properties:
        id: { $ref: '#/components/schemas/Export/properties/id' }
        snapshot: { $ref: '#/components/schemas/Count' }
        format: { $ref: '#/components/schemas/ExportRequest/properties/format' }
        compression: { $ref: '#/components/schemas/ExportRequest/properties/compression' }
        partition_by: { type: string }
        partitions_of: { type: string }
        columns: { $ref: '#/components/schemas/Columns' }
        rows: { $ref: '#/components/schemas/Count' }
        bytes: { $ref: '#/components/schemas/Count' }
        files:
          type: array
          items:
            type: object
            additionalProperties: false
            required: [name, url, rows, bytes, parts]
            properties:
              name: { type: string, description: A relative path that is safe on any file system. }
              value: { type: [string, 'null'], description: 'With `partition_by`, as text.' }
              partition: { type: [string, 'null'], description: With `partitions_of`. }
              url: { type: string }
              rows: { $ref: '#/components/schemas/Count' }
              bytes: { $ref: '#/components/schemas/Count' }
              parts:
                type: array
                description: The file is these end to end.
                items: { $ref: '#/components/schemas/Export/properties/parts/items' }
    Exports:
      type: object
      additionalProperties: false
      required: [data]
      properties:
        data: { type: array, items: { $ref: '#/components/schemas/Export' } }
    Status:
      type: object
      additionalProperties: false
      required: [status]
      properties:
        status: { enum: [ok, draining] }
    Problem:
      description: RFC 9457.
      type: object
      additionalProperties: false
      required: [type, title, status, code, detail]
      properties:
        type: { type: string }
        title: { type: string }
        status: { type: integer }
        code:
          enum:
            - bad_request
            - bad_token
            - bad_file
            - sql_error
            - forbidden
            - not_found
            - not_ready
            - cursor_gone
            - bad_range
            - limit_exceeded
            - too_busy
            - store_unavailable
            - version_too_new
            - spill_lost
            - data_damaged
            - internal_error
        detail: { type: string }
        sqlstate: { type: string, pattern: '^[0-9A-Z]{5}$' }
        position: { type: integer, minimum: 1, description: A character of the SQL text. }
        hint: { type: string }
        line: { type: integer, minimum: 1, description: A line of the uploaded file. }
        column: { type: integer, minimum: 1, description: A cell of that line. }
