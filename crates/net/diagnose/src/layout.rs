//! A first place on the map for devices that have none: a tree, with leaves in blocks.

use std::collections::HashMap;
use std::hash::Hash;

/// Room for an icon and its name. Cell N is at `(N + 1) * CELL`.
const CELL: i32 = 96;
/// Cells each way, which keeps a coordinate below 100,000.
const SIDE: usize = 1040;
/// About a screen. Subtrees that fit in it stay in one row.
const SCREEN_COLUMNS: usize = 20;

#[derive(Clone, Copy, Debug)]
pub struct Placement<Id> {
    pub id: Id,
    /// The next device towards the monitor.
    pub parent: Option<Id>,
    pub position: Option<(i32, i32)>,
}

/// Positions for the devices that have none, a cell away from all others. Siblings keep their order.
pub fn lay_out<Id: Copy + Eq + Hash>(devices: &[Placement<Id>]) -> HashMap<Id, (i32, i32)> {
    let forest = Forest::of(devices);
    let mut shapes = vec![Shape::default(); devices.len() + 1];
    for &index in forest.parents_first.iter().rev() {
        shapes[index] = Shape::of(&forest.children[index], &shapes);
    }

    let mut grid = Grid::default();
    let placed = devices.iter().filter_map(|device| device.position);
    placed.clone().for_each(|position| grid.reserve(position));
    let first_empty_row = placed.map(|(_, y)| cell_at(y) + 2).max().unwrap_or(0);

    let mut corners = vec![(0, 0); devices.len() + 1];
    let mut positions = HashMap::new();
    for &index in &forest.parents_first {
        let shape = &shapes[index];
        let (left, top) = corners[index];
        let (left, top) = match devices.get(index).map(|it| (it.id, it.position)) {
            None => (0, first_empty_row),
            Some((_, Some((x, y)))) => (cell_at(x).saturating_sub(shape.middle()), cell_at(y) + 1),
            Some((id, None)) => {
                let position = grid.claim(left + shape.middle(), top);
                positions.extend(position.map(|position| (id, position)));
                (left, top + 1)
            }
        };
        for &(child, column, row) in &shape.children {
            corners[child] = (left + column, top + row);
        }
    }
    positions
}

/// A forest of devices by index. Its roots are the placed devices, and one more index for those
/// with no parent.
struct Forest {
    /// Only unplaced devices are listed as children.
    children: Vec<Vec<usize>>,
    parents_first: Vec<usize>,
}

impl Forest {
    fn of<Id: Copy + Eq + Hash>(devices: &[Placement<Id>]) -> Forest {
        let top = devices.len();
        let indexes: HashMap<Id, usize> = devices.iter().map(|it| it.id).zip(0..).collect();
        let mut children = vec![Vec::new(); top + 1];
        let mut parents_first = vec![top];
        for (index, device) in devices.iter().enumerate() {
            let parent = device.parent.and_then(|parent| indexes.get(&parent));
            match device.position {
                Some(_) => parents_first.push(index),
                None => children[*parent.unwrap_or(&top)].push(index),
            }
        }

        let mut is_reached = vec![false; top + 1];
        let mut next = 0;
        while let Some(&index) = parents_first.get(next) {
            is_reached[index] = true;
            parents_first.extend(&children[index]);
            next += 1;
        }
        // The rest have parents that go round in a circle.
        for index in (0..top).filter(|&index| !is_reached[index]) {
            children[index].clear();
            children[top].push(index);
            parents_first.push(index);
        }
        Forest {
            children,
            parents_first,
        }
    }
}

/// The cells that everything under a device takes.
#[derive(Clone, Default)]
struct Shape {
    width: usize,
    height: usize,
    /// Each with the column and row at which it and its own shape begin.
    children: Vec<(usize, usize, usize)>,
}

impl Shape {
    /// The leaves as one block, and then the subtrees, on shelves about twice as wide as high.
    fn of(children: &[usize], shapes: &[Shape]) -> Shape {
        let (leaves, branches): (Vec<usize>, Vec<usize>) = children
            .iter()
            .partition(|&&child| shapes[child].children.is_empty());
        let columns = (2 * leaves.len()).isqrt().max(4).min(leaves.len());
        let mut shape = Shape {
            width: columns,
            height: leaves.len().div_ceil(columns.max(1)),
            children: (leaves.iter().zip(0..))
                .map(|(&leaf, nth)| (leaf, nth % columns, nth / columns))
                .collect(),
        };

        let area = |&branch: &usize| (shapes[branch].width + 1) * (shapes[branch].height + 2);
        let area = leaves.len() + branches.iter().map(area).sum::<usize>();
        let shelf_width = (2 * area).isqrt().max(SCREEN_COLUMNS);
        let (mut used, mut shelf) = (columns, 0);
        for branch in branches {
            let Shape { width, height, .. } = shapes[branch];
            if used > 0 && used + 1 + width > shelf_width {
                (used, shelf) = (0, shape.height + 1);
            }
            let left = used + usize::from(used > 0);
            shape.children.push((branch, left, shelf));
            used = left + width;
            shape.width = shape.width.max(used);
            shape.height = shape.height.max(shelf + 1 + height);
        }
        shape
    }

    fn middle(&self) -> usize {
        self.width.saturating_sub(1) / 2
    }
}

/// The cell at or before a coordinate.
fn cell_at(coordinate: i32) -> usize {
    usize::try_from(coordinate / CELL - 1).map_or(0, |cell| cell.min(SIDE - 1))
}

/// Cells are numbered down each column. A taken one names a later one that may be free.
#[derive(Default)]
struct Grid(HashMap<usize, usize>);

impl Grid {
    /// A person's position is seldom on the grid, so it takes up to four cells.
    fn reserve(&mut self, (x, y): (i32, i32)) {
        let touched = |at: i32| [cell_at(at), cell_at(at.saturating_add(CELL - 1))];
        for column in touched(x) {
            for cell in touched(y).map(|row| column * SIDE + row) {
                self.0.insert(cell, (cell + 1) % (SIDE * SIDE));
            }
        }
    }

    /// Takes the first free cell from there down. `None` if the map is full.
    fn claim(&mut self, column: usize, row: usize) -> Option<(i32, i32)> {
        if self.0.len() == SIDE * SIDE {
            return None;
        }
        let mut cell = column % SIDE * SIDE + row % SIDE;
        let mut passed = Vec::new();
        while let Some(&later) = self.0.get(&cell) {
            passed.push(cell);
            cell = later;
        }
        let next = (cell + 1) % (SIDE * SIDE);
        let taken = passed.into_iter().chain([cell]);
        self.0.extend(taken.map(|taken| (taken, next)));
        let coordinate = |cell: usize| (cell as i32 + 1) * CELL;
        Some((coordinate(cell / SIDE), coordinate(cell % SIDE)))
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    fn unplaced(id: u32, parent: Option<u32>) -> Placement<u32> {
        Placement {
            id,
            parent,
            position: None,
        }
    }

    fn placed(id: u32, x: i32, y: i32) -> Placement<u32> {
        Placement {
            position: Some((x, y)),
            ..unplaced(id, None)
        }
    }

    /// Exactly the unplaced get a position, on the map and clear of every other.
    fn check(devices: &[Placement<u32>]) -> HashMap<u32, (i32, i32)> {
        let positions = lay_out(devices);
        assert_eq!(
            positions.values().collect::<HashSet<_>>().len(),
            positions.len()
        );
        for device in devices {
            assert_ne!(
                positions.contains_key(&device.id),
                device.position.is_some()
            );
        }
        let fixed: Vec<_> = devices.iter().filter_map(|it| it.position).collect();
        for &(x, y) in positions.values() {
            assert!((1..100_000).contains(&x) && (1..100_000).contains(&y));
            let is_clear = |at: &(i32, i32)| at.0.abs_diff(x).max(at.1.abs_diff(y)) >= CELL as u32;
            assert!(fixed.iter().all(is_clear), "{x}, {y}");
        }
        positions
    }

    #[test]
    fn leaves_form_a_block_under_their_parent() {
        let mut devices = vec![
            unplaced(0, None),
            unplaced(1, Some(0)),
            unplaced(2, Some(0)),
        ];
        devices.extend((10..16).map(|id| unplaced(id, Some(1))));
        devices.extend((20..23).map(|id| unplaced(id, Some(2))));
        let mut rows = [[b'.'; 8]; 4];
        for (id, (x, y)) in check(&devices) {
            rows[cell_at(y)][cell_at(x)] = match id {
                0..10 => b'0' + id as u8,
                _ => b'a' + id as u8 / 20,
            };
        }
        assert_eq!(
            rows.map(|row| String::from_utf8_lossy(&row).into_owned()),
            ["...0....", ".1....2.", "aaaa.bbb", "aa......"]
        );
    }

    #[test]
    fn new_devices_go_under_a_placed_parent_and_around_what_is_there() {
        let mut devices = vec![placed(0, 1000, 500), placed(1, 990, 640)];
        devices.extend((10..18).map(|id| unplaced(id, Some(0))));
        for (x, y) in check(&devices).into_values() {
            assert!((800..1200).contains(&x) && (500..1000).contains(&y));
        }
    }

    #[test]
    fn a_device_with_no_parent_goes_below_what_a_person_drew() {
        let positions = check(&[placed(0, 300, 700), unplaced(1, None), unplaced(2, Some(9))]);
        assert!(positions.values().all(|&(_, y)| y > 700));
    }

    #[test]
    fn circles_of_parents_and_positions_off_the_map_are_borne() {
        check(&[
            unplaced(0, Some(1)),
            unplaced(1, Some(0)),
            unplaced(2, Some(2)),
            placed(3, i32::MAX, i32::MAX),
            unplaced(4, Some(3)),
            placed(5, i32::MIN, -5),
            unplaced(6, Some(5)),
        ]);
    }

    #[test]
    fn a_large_network_of_any_shape_fits() {
        for fan_out in [1, 2, 48, 20_000] {
            let device = |id: u32| unplaced(id, id.checked_sub(1).map(|nth| nth / fan_out));
            check(&(0..20_000).map(device).collect::<Vec<_>>());
        }
    }
}
