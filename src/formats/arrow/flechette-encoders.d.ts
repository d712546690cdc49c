// Flechette's public API writes only whole tables. Its encoders of single messages ship apart from their types, and may
// change in any release, which is why package.json pins the version.

declare module '@uwdata/flechette/src/encode/builder.js' {
  export * from '@uwdata/flechette/dist/types/encode/builder.js';
}
declare module '@uwdata/flechette/src/encode/footer.js' {
  export * from '@uwdata/flechette/dist/types/encode/footer.js';
}
declare module '@uwdata/flechette/src/encode/message.js' {
  export * from '@uwdata/flechette/dist/types/encode/message.js';
}
declare module '@uwdata/flechette/src/encode/record-batch.js' {
  export * from '@uwdata/flechette/dist/types/encode/record-batch.js';
}
declare module '@uwdata/flechette/src/encode/schema.js' {
  export * from '@uwdata/flechette/dist/types/encode/schema.js';
}
declare module '@uwdata/flechette/src/encode/sink.js' {
  export * from '@uwdata/flechette/dist/types/encode/sink.js';
}
