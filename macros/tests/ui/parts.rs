use opsmith_macros::{ir_type, op};

#[ir_type(name = "toy.tile", projections = { area = rows * rows })]
struct Tile {
    rows: Attr<u32>,
}

#[op(name = "toy.sum", rules = [tile.rows == 4, tile.area > 1, tile.rowz == 4])]
struct Sum {
    tile: Operand<Tile>,
}

#[op(name = "toy.count", rules = [number.rows == 4])]
struct Count {
    tile: Operand<Tile>,
    number: Operand<Int>,
}

fn main() {}
