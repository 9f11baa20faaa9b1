//! Reading and editing a world's walls and fertility.

use crate::error::Error;
use crate::geometry::Square;
use crate::meadow::DEFAULT_FERTILITY;
use crate::world::{SchedulerCache, World};

/// The walls and the fertility of every square, in row order. An empty list means the default everywhere.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Terrain {
    pub walls: Vec<bool>,
    pub fertility: Vec<u8>,
}

impl World {
    pub fn terrain(&self) -> Terrain {
        Terrain { walls: self.walls().unwrap_or_default(), fertility: self.fertility().unwrap_or_default() }
    }

    /// Sets as many squares as each list of `terrain` has.
    pub fn apply_terrain(&mut self, terrain: &Terrain) -> Result<(), Error> {
        let width = self.width();
        let list_squares = || (0..).map(|index| Square { x: index % width, y: index / width });
        for (square, &is_wall) in list_squares().zip(&terrain.walls) {
            self.set_wall(square, is_wall)?;
        }
        for (square, &fertility) in list_squares().zip(&terrain.fertility) {
            self.set_fertility(square, fertility)?;
        }
        Ok(())
    }

    pub fn is_wall(&self, square: Square) -> bool {
        self.grid.contains(square) && self.grid.is_wall(square)
    }

    /// Whether `square` is in the world, and holds neither an animal nor a wall.
    pub fn is_free(&self, square: Square) -> bool {
        self.grid.contains(square) && self.grid.is_free(square)
    }

    /// The squares that are not walls.
    pub fn count_habitable_squares(&self) -> usize {
        self.grid.squares() - self.grid.wall_count()
    }

    /// For every square, in row order; `None` if there is no wall.
    pub fn walls(&self) -> Option<Vec<bool>> {
        (self.grid.wall_count() > 0).then(|| self.grid.walls().collect())
    }

    /// `None` outside the meadow, and outside the grid.
    pub fn fertility_at(&self, square: Square) -> Option<u8> {
        let meadow = self.meadow.as_ref().filter(|_| self.grid.contains(square))?;
        Some(meadow.fertility(self.grid.index(square)))
    }

    /// For every square, in row order; `None` if all have the default, and outside the meadow.
    pub fn fertility(&self) -> Option<Vec<u8>> {
        let meadow = self.meadow.as_ref()?;
        let values = (0..self.grid.squares()).map(|index| meadow.fertility(index));
        values.clone().any(|fertility| fertility != DEFAULT_FERTILITY).then(|| values.collect())
    }

    /// A new wall removes the animal and the food on its square. Food grows from 0 once the wall is gone.
    pub fn set_wall(&mut self, square: Square, is_wall: bool) -> Result<(), Error> {
        self.check_inside(square)?;
        if self.grid.is_wall(square) == is_wall {
            return Ok(());
        }
        if let Some(slot) = self.grid.occupant(square) {
            self.remove_by_edit(slot);
        }
        self.scheduler_cache = SchedulerCache::default();
        self.grid.set_wall(square, is_wall);
        if let Some(meadow) = &mut self.meadow {
            meadow.set_food(self.grid.index(square), 0);
        }
        Ok(())
    }

    pub fn set_fertility(&mut self, square: Square, fertility: u8) -> Result<(), Error> {
        self.check_inside(square)?;
        self.meadow.as_mut().ok_or(Error::NoFood)?.set_fertility(self.grid.index(square), fertility);
        Ok(())
    }
}
