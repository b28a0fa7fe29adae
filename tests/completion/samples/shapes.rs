use std::{collections::HashMap, fmt::Display as Shown};

pub const LIMIT: usize = 10;

#[derive(Debug, Clone)]
pub struct Box<'a, T: Shown> {
    pub width: u8,
    label: &'a [T; 2],
}

pub enum Size {
    Small,
    Exact(u8),
}

pub trait Shape {
    fn area(&self) -> f64;
}

impl<'a, T> Shape for Box<'a, T>
where
    T: Shown,
{
    fn area(&self) -> f64 {
        self.width as f64 * 2.0
    }
}

pub fn sum(
    sizes: &mut Vec<Size>,
    limit: Option<u8>,
) -> Result<u8, String> {
    let Some(limit) = limit else { return Err("none\n".into()) };
    let mut seen: HashMap<u8, char> = HashMap::new();
    'outer: for (index, size) in sizes.iter().enumerate() {
        match size {
            Size::Exact(n @ 1..=9) if *n > limit => break 'outer,
            Size::Small | _ => println!("{}", index),
        }
        while let Some(last) = seen.remove(&0) {
            draw(Point { x: last, ..origin }, 'c')?;
        }
    }
    Ok(sizes[..2].iter().map(|size| size.0).sum::<u8>())
}
