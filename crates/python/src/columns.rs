//! Tables as `pandas.DataFrame` takes them: a dict of equally long arrays and lists.

use numpy::IntoPyArray;
use pyo3::prelude::*;
use pyo3::types::PyDict;

/// It holds nothing of Python's, so it can be filled while other threads have the GIL.
#[derive(Default)]
pub struct Columns(pub Vec<(String, Column)>);

pub enum Column {
    Integer(Vec<i64>),
    /// NaN stands for a missing value.
    Real(Vec<f64>),
    Text(Vec<Option<String>>),
    Lists(Vec<Vec<String>>),
    /// Makes a list of Python objects.
    Objects(ListBuilder),
}

type ListBuilder = Box<dyn FnOnce(Python) -> PyResult<Py<PyAny>> + Send>;

/// `columns!(rows, |row| { x: row.x, y: row.y })`. The type of each expression picks its kind of column.
macro_rules! columns {
    ($rows:expr, |$row:ident| { $($name:ident: $value:expr),* $(,)? }) => {
        $crate::columns::Columns(vec![$((
            stringify!($name).into(),
            $rows.iter().map(|$row| $value).collect::<$crate::columns::Column>(),
        )),*])
    };
}
pub(crate) use columns;

macro_rules! collect_into {
    ($($kind:ident: $($item:ty),* => $convert:expr;)*) => {$($(
        impl FromIterator<$item> for Column {
            fn from_iter<I: IntoIterator<Item = $item>>(items: I) -> Column {
                Column::$kind(items.into_iter().map($convert).collect())
            }
        }
    )*)*};
}

collect_into! {
    Integer: i8, u16, u32, i64 => Into::into;
    Integer: u64, usize => |number| number as i64;
    Real: Option<u64>, Option<usize> => |number| number.map_or(f64::NAN, |number| number as f64);
    Real: Option<f64> => |number| number.unwrap_or(f64::NAN);
    Text: String, Option<String> => Into::into;
    Lists: Vec<String> => Into::into;
}

impl<'py> IntoPyObject<'py> for Columns {
    type Target = PyDict;
    type Output = Bound<'py, PyDict>;
    type Error = PyErr;

    fn into_pyobject(self, py: Python<'py>) -> PyResult<Self::Output> {
        let dict = PyDict::new(py);
        for (name, column) in self.0 {
            match column {
                Column::Integer(numbers) => dict.set_item(name, numbers.into_pyarray(py)),
                Column::Real(numbers) => dict.set_item(name, numbers.into_pyarray(py)),
                Column::Text(texts) => dict.set_item(name, texts),
                Column::Lists(lists) => dict.set_item(name, lists),
                Column::Objects(build_list) => dict.set_item(name, build_list(py)?),
            }?;
        }
        Ok(dict)
    }
}
