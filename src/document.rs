//! One version of one file, ready to be read in place. Sources become the same bytes as binary
//! files, so there is a single reader.

use std::cell::RefCell;
use std::sync::Arc;

use crate::bytes::Bytes;
use crate::format::{self, Error, HEADER_LEN, Header, Item, Reader, Tree, Verified};
use crate::storage::{Cached, SealedBody, Shortcut, View};

/// For one thread at a time.
pub struct Document {
    contents: Arc<Contents>,
    root_is_table: bool,
    shortcut: RefCell<Shortcut>,
    /// Lets other Lua states find the contents while this lives.
    _share: Option<Box<dyn Send>>,
}

/// A document in the form that threads share.
pub struct Template {
    contents: Arc<Contents>,
    root_is_table: bool,
}

impl Template {
    pub fn document(&self, share: impl Send + 'static) -> Document {
        Document {
            contents: Arc::clone(&self.contents),
            root_is_table: self.root_is_table,
            shortcut: RefCell::default(),
            _share: Some(Box::new(share)),
        }
    }
}

impl From<Document> for Template {
    fn from(document: Document) -> Self {
        Self { contents: document.contents, root_is_table: document.root_is_table }
    }
}

struct Contents {
    bytes: Bytes,
    header: Header,
    body: Body,
    /// The blobs of a document made from a tree, which are not copied into `bytes`.
    attached: Option<Vec<Bytes>>,
}

enum Body {
    Heap(Verified),
    Mapped(Arc<Cached<SealedBody>>),
}

/// Keeps in memory what one operation reads. Until it is dropped, that is outside the cache's budget.
pub struct ReadGuard<'a> {
    header: &'a Header,
    held: Held<'a>,
}

enum Held<'a> {
    Heap(&'a [u8], &'a Verified),
    Mapped(View<'a, SealedBody>),
}

impl ReadGuard<'_> {
    #[inline]
    pub fn reader(&self) -> Reader<'_> {
        match &self.held {
            Held::Heap(file, verified) => Reader::new(file, self.header, verified),
            Held::Mapped(view) => {
                let mirror = view.mirror();
                Reader::of_body(mirror.bytes(), self.header, mirror.filled(), Some(view))
            }
        }
    }
}

impl Document {
    /// Touches only the header and the block that holds the root.
    pub fn open(bytes: Bytes) -> Result<Self, Error> {
        let start = bytes.read(0..HEADER_LEN).map_err(Error::Unreadable)?;
        let header = Header::read(&start, bytes.len())?;
        let body = if bytes.is_mapped() {
            Body::Mapped(Arc::new(Cached::new(SealedBody { file: bytes.clone(), header })))
        } else {
            Body::Heap(Verified::none(header.body_len()))
        };
        Self::new(Contents { bytes, header, body, attached: None })
    }

    pub fn from_tree(tree: &Tree) -> Result<Self, Error> {
        let file = format::write_unsealed(tree)?;
        Self::unsealed(file.bytes.into(), file.header, file.blobs)
    }

    fn unsealed(bytes: Bytes, header: Header, blobs: Vec<Bytes>) -> Result<Self, Error> {
        let body = Body::Heap(Verified::all());
        Self::new(Contents { bytes, header, body, attached: Some(blobs) })
    }

    fn new(contents: Contents) -> Result<Self, Error> {
        let mut document = Self {
            contents: contents.into(),
            root_is_table: false,
            shortcut: RefCell::default(),
            _share: None,
        };
        let root_is_table = matches!(document.reader()?.reader().root()?, Item::Table(_));
        document.root_is_table = root_is_table;
        Ok(document)
    }

    /// Take a new guard for each operation. They may nest.
    #[inline]
    pub fn reader(&self) -> Result<ReadGuard<'_>, Error> {
        let Contents { bytes, header, body, .. } = &*self.contents;
        let held = match body {
            Body::Heap(verified) => Held::Heap(bytes.get().map_err(Error::Unreadable)?, verified),
            Body::Mapped(body) => Held::Mapped(body.view(&mut self.shortcut.borrow_mut())?),
        };
        Ok(ReadGuard { header, held })
    }

    pub fn header(&self) -> &Header {
        &self.contents.header
    }

    /// Whether it is a binary file, rather than made from a tree.
    pub fn is_sealed(&self) -> bool {
        self.contents.attached.is_none()
    }

    pub fn root_is_table(&self) -> bool {
        self.root_is_table
    }

    pub fn verify_blocks(&self) -> Result<(), Error> {
        match &self.contents.body {
            Body::Heap(_) => self.reader()?.reader().verify_blocks(),
            Body::Mapped(body) => body.visit(0..self.header().body_len(), |_| ()),
        }
    }

    /// The bytes that the document keeps in memory or mapped.
    pub fn size(&self) -> usize {
        self.contents.parts().map(Bytes::len).sum()
    }

    pub fn is_mapped(&self) -> bool {
        self.contents.parts().any(Bytes::is_mapped)
    }

    /// An equal document that no change to a file can reach, or `None` if this is one already.
    pub fn unmapped(&self) -> Result<Option<Self>, Error> {
        if !self.is_mapped() {
            return Ok(None);
        }
        let Contents { bytes, header, attached, .. } = &*self.contents;
        let own_copy = |bytes: &Bytes| bytes.unmapped().map_err(Error::Unreadable);
        let Some(blobs) = attached else { return Self::open(own_copy(bytes)?).map(Some) };
        let blobs = blobs.iter().map(own_copy).collect::<Result<_, _>>()?;
        Self::unsealed(bytes.clone(), *header, blobs).map(Some)
    }

    /// The length of a blob, without touching its bytes.
    pub fn blob_len(&self, index: u32) -> Result<usize, Error> {
        match self.attached_blob(index) {
            Some(blob) => Ok(blob.len()),
            None => Ok(self.reader()?.reader().blob(index)?.len()),
        }
    }

    /// The bytes of a blob, verified.
    pub fn blob(&self, index: u32) -> Result<Bytes, Error> {
        if let Some(blob) = self.attached_blob(index) {
            return Ok(blob.clone());
        }
        let guard = self.reader()?;
        let range = guard.reader().blob(index)?;
        let Body::Mapped(body) = &self.contents.body else {
            guard.reader().verify_blob(&range)?;
            let at = range.start;
            return self.contents.bytes.slice(range).ok_or(Error::Malformed { at });
        };
        let range = range.start - HEADER_LEN..range.end - HEADER_LEN;
        body.visit(range.clone(), |_| ())?;
        Ok(Bytes::mapped(body.clone(), range))
    }

    /// A blob that lives apart from the document's own bytes, and needs no verifying.
    pub fn attached_blob(&self, index: u32) -> Option<&Bytes> {
        self.contents.attached.as_ref()?.get(index as usize)
    }
}

impl Contents {
    fn parts(&self) -> impl Iterator<Item = &Bytes> {
        std::iter::once(&self.bytes).chain(self.attached.iter().flatten())
    }
}
