//! One version of one file, ready to be read in place. Sources become the same bytes as binary
//! files, so there is a single reader.

use crate::bytes::Bytes;
use crate::format::{self, Error, Header, Item, Reader, Tree, Verified};

pub struct Document {
    bytes: Bytes,
    header: Header,
    verified: Verified,
    /// The blobs of a document made from a tree, which are not copied into `bytes`.
    attached: Option<Vec<Bytes>>,
    root_is_table: bool,
}

impl Document {
    /// Touches only the header and the block that holds the root.
    pub fn open(bytes: Bytes) -> Result<Self, Error> {
        let header = Header::read(bytes.get().map_err(Error::Unreadable)?)?;
        Self::new(bytes, header, Verified::none(&header), None)
    }

    pub fn from_tree(tree: &Tree) -> Result<Self, Error> {
        let file = format::write_unsealed(tree)?;
        Self::new(file.bytes.into(), file.header, Verified::all(), Some(file.blobs))
    }

    fn new(
        bytes: Bytes,
        header: Header,
        verified: Verified,
        attached: Option<Vec<Bytes>>,
    ) -> Result<Self, Error> {
        let mut document = Self { bytes, header, verified, attached, root_is_table: false };
        document.root_is_table = matches!(document.reader()?.root()?, Item::Table(_));
        Ok(document)
    }

    /// Take a new reader for each operation: that is when a mapped file is checked for changes.
    #[inline]
    pub fn reader(&self) -> Result<Reader<'_>, Error> {
        Ok(Reader::new(self.bytes.get().map_err(Error::Unreadable)?, &self.header, &self.verified))
    }

    pub fn header(&self) -> &Header {
        &self.header
    }

    /// Whether it is a binary file, rather than made from a tree.
    pub fn is_sealed(&self) -> bool {
        self.attached.is_none()
    }

    pub fn root_is_table(&self) -> bool {
        self.root_is_table
    }

    pub fn verify_blocks(&self) -> Result<(), Error> {
        self.reader()?.verify_blocks()
    }

    /// The bytes that the document keeps in memory or mapped.
    pub fn size(&self) -> usize {
        self.bytes.len() + self.attached.iter().flatten().map(Bytes::len).sum::<usize>()
    }

    pub fn is_mapped(&self) -> bool {
        self.bytes.is_mapped() || self.attached.iter().flatten().any(Bytes::is_mapped)
    }

    /// An equal document that no change to a file can reach, or `None` if this is one already.
    pub fn unmapped(&self) -> Result<Option<Self>, Error> {
        let own_copy = |bytes: &Bytes| match bytes.get().map_err(Error::Unreadable)? {
            _ if !bytes.is_mapped() => Ok(bytes.clone()),
            content => Bytes::copy_of(content).ok_or(Error::Unreadable("not enough memory")),
        };
        if !self.is_mapped() {
            return Ok(None);
        }
        let Some(blobs) = &self.attached else {
            return Self::open(own_copy(&self.bytes)?).map(Some);
        };
        let blobs = blobs.iter().map(own_copy).collect::<Result<_, _>>()?;
        Self::new(self.bytes.clone(), self.header, Verified::all(), Some(blobs)).map(Some)
    }

    /// The length of a blob, without touching its bytes.
    pub fn blob_len(&self, index: u32) -> Result<usize, Error> {
        match self.attached_blob(index) {
            Some(blob) => Ok(blob.len()),
            None => Ok(self.reader()?.blob(index)?.len()),
        }
    }

    /// The bytes of a blob, verified.
    pub fn blob(&self, index: u32) -> Result<Bytes, Error> {
        if let Some(blob) = self.attached_blob(index) {
            return Ok(blob.clone());
        }
        let reader = self.reader()?;
        let range = reader.blob(index)?;
        reader.verify_blob(&range)?;
        let at = range.start;
        self.bytes.slice(range).ok_or(Error::Malformed { at })
    }

    /// A blob that lives apart from the document's own bytes, and needs no verifying.
    pub fn attached_blob(&self, index: u32) -> Option<&Bytes> {
        self.attached.as_ref()?.get(index as usize)
    }
}
