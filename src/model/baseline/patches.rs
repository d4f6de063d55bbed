//! Connected groups of cells in a grid.

/// Groups the set cells of a grid, given in row order, as `(column, row)`. Cells up to `reach` apart are joined.
pub fn patches(mut cells: Vec<bool>, columns: usize, reach: usize) -> Vec<Vec<(usize, usize)>> {
    let rows = cells.len().checked_div(columns).unwrap_or(0);
    let mut patches = Vec::new();
    for start in 0..rows * columns {
        if !std::mem::take(&mut cells[start]) {
            continue;
        }
        let (mut patch, mut visited) = (vec![(start % columns, start / columns)], 0);
        while let Some(&(column, row)) = patch.get(visited) {
            visited += 1;
            for y in row.saturating_sub(reach)..(row + reach + 1).min(rows) {
                for x in column.saturating_sub(reach)..(column + reach + 1).min(columns) {
                    if std::mem::take(&mut cells[y * columns + x]) {
                        patch.push((x, y));
                    }
                }
            }
        }
        patches.push(patch);
    }
    patches
}
