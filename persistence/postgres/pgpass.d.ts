declare module 'pgpass' {
  export default function pgpass(connection: object, done: (password: string | undefined) => void): void;
}
