/** The statements that both systems run. Each has one parameter. */
export const WRITES = {
  insert: "INSERT INTO orders VALUES ($1, 7, 'widget', 1, 9.99, '2024-01-01 12:00')",
  update: 'UPDATE orders SET quantity = quantity + 1 WHERE id = $1',
  bulk: 'UPDATE orders SET amount = amount + 1 WHERE customer_id % 4 = $1',
};

export type WriteName = keyof typeof WRITES;
