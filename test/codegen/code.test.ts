import { expect, test } from 'vitest';
import { compile, helper, joinCode, js } from '../../src/codegen/code.js';

test.each([['1 + 1'], [['1 + 1']], [{ source: '1' }], [{ toString: () => '1' }], [1n], [true]])(
  'generated code refuses %o',
  (part) => {
    expect(() => js`${part as never}`).toThrow(TypeError);
    expect(() => joinCode([part as never], js`, `)).toThrow(TypeError);
  },
);

test('numbers, code and helpers compose', () => {
  const kernel = compile(js`(x) => ${helper(Math.max)}(${joinCode([js`x -${-2}`, js`${0.5}`], js`, `)})`);
  expect([1, -9].map(kernel as (x: number) => number)).toEqual([3, 0.5]);
});

test('equal source compiles once', () => {
  expect(compile(js`() => ${7}`)).toBe(compile(js`() => 7`));
});
