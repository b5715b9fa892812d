-- A made-up hospital in another style: camelCase, abbreviations, no declared foreign key, composite keys, a self
-- reference and a view.
CREATE TABLE tblDept (deptCd CHAR(3) PRIMARY KEY, deptNm NVARCHAR(40), bldg TEXT, annualBudgetAmt NUMERIC);
CREATE TABLE tblStaff (staffID INT PRIMARY KEY, firstNm TEXT, lastNm TEXT, jobTitle TEXT, hireDt DATE, salaryAmt INT, deptCd CHAR(3), mgrID INT);
CREATE TABLE tblPatient (patID INT PRIMARY KEY, fullNm TEXT, dob DATE, sex CHAR(1), stateCd CHAR(2), bloodGrp, isSmoker CHAR(1), insID INT);
CREATE TABLE tblInsurer (insID INT PRIMARY KEY, insurerNm TEXT, phoneNo TEXT);
CREATE TABLE tblVisit (patID INT, visitNo INT, visitDt DATE, attendingStaffID INT, visitType STRING, costAmt REAL, PRIMARY KEY (patID, visitNo));
CREATE TABLE tblDiagnosis (diagCd TEXT PRIMARY KEY, diagDesc TEXT, severity TEXT);
CREATE TABLE tblVisitDiag (patID INT, visitNo INT, diagCd TEXT);
CREATE TABLE tblDrug (drugID INT PRIMARY KEY, drugNm TEXT, mfr TEXT, unitPrice REAL);
CREATE TABLE tblRx (rxID INT PRIMARY KEY, patID INT, visitNo INT, drugID INT, qty INT, doseMg INT);
CREATE TABLE tblWard (wardID INT PRIMARY KEY, wardNm TEXT, numBeds INT, deptCd CHAR(3));
CREATE VIEW vwStaffDirectory AS SELECT firstNm, lastNm, deptNm FROM tblStaff JOIN tblDept USING (deptCd);

INSERT INTO tblDept VALUES ('CAR', 'Cardiology', 'North Tower', 910000), ('ONC', 'Oncology', 'Rowan House', 1200000),
    ('PED', 'Paediatrics', 'Rowan House', 640000), ('ENT', 'Ear, Nose and Throat', 'South Annex', 300000);
INSERT INTO tblStaff VALUES (11, 'Amara', 'Okonkwo', 'Chief Physician', '2009-05-01', 210000, 'CAR', NULL),
    (12, 'José', 'Ibáñez', 'Surgeon', '2014-02-17', 185000, 'ONC', 11), (13, 'Ruth', 'McAllister', 'Nurse', '2019-10-07', 68000, 'PED', 11),
    (14, 'Wen', 'Zhao', 'Nurse', '2021-01-25', 64000, 'ONC', 12), (15, 'Piet', 'van der Meer', 'Radiologist', '2016-08-29', 150000, 'ENT', 11);
INSERT INTO tblInsurer VALUES (1, 'BlueRiver Mutual', '555-0101'), (2, 'Evergreen Health Partners', '555-0102'), (3, 'AXO Care', '555-0103');
INSERT INTO tblPatient VALUES (101, 'Harriet Doyle', '1954-03-09', 'F', 'CA', 'A+', 'N', 1), (102, 'Marcus Thibodeaux', '1987-12-01', 'M', 'OR', 'O-', 'Y', 2),
    (103, 'Li Na Chen', '2015-06-23', 'F', 'NY', 'AB+', 'N', 2), (104, 'Owen O''Rourke', '1969-09-14', 'M', 'IN', 'A-', 'Y', 3),
    (105, 'Fatima Al-Sayed', '1992-01-30', 'F', 'TX', 'O+', 'N', 1), (106, 'George Baker', '1948-07-04', 'M', 'CA', 'B+', 'N', 1);
INSERT INTO tblVisit VALUES (101, 1, '2023-01-12', 11, 'Emergency', 2400), (101, 2, '2023-02-20', 11, 'Follow-up', 180),
    (102, 1, '2023-05-03', 12, 'Inpatient', 9100), (103, 1, '2024-03-18', 13, 'Outpatient', 140), (104, 1, '2024-04-22', 15, 'Outpatient', 260),
    (104, 2, '2024-06-10', 12, 'Inpatient', 7300), (105, 1, '2024-09-05', 14, 'Emergency', 1250), (106, 1, '2022-11-28', 11, 'Follow-up', 175);
INSERT INTO tblDiagnosis VALUES ('I10', 'Essential hypertension', 'moderate'), ('E11', 'Type 2 diabetes mellitus', 'moderate'),
    ('J45', 'Asthma', 'mild'), ('C34', 'Lung cancer', 'severe'), ('H66', 'Otitis media', 'mild');
INSERT INTO tblVisitDiag VALUES (101, 1, 'I10'), (101, 2, 'I10'), (102, 1, 'C34'), (103, 1, 'J45'), (104, 1, 'H66'), (104, 2, 'C34'), (106, 1, 'E11');
INSERT INTO tblDrug VALUES (1, 'Lisinopril', 'Halden Pharma', 0.4), (2, 'Metformin', 'Halden Pharma', 0.2), (3, 'Salbutamol', 'Corvid Labs', 6.5),
    (4, 'Amoxicillin', 'Corvid Labs', 0.7), (5, 'Cisplatin', 'Nexa Bio', 48);
INSERT INTO tblRx VALUES (1, 101, 1, 1, 30, 10), (2, 101, 2, 1, 90, 20), (3, 102, 1, 5, 2, 75), (4, 103, 1, 3, 1, 2), (5, 104, 1, 4, 21, 500), (6, 106, 1, 2, 60, 850);
INSERT INTO tblWard VALUES (1, 'Kingfisher', 18, 'CAR'), (2, 'Heron', 24, 'ONC'), (3, 'Puffin', 12, 'PED'), (4, 'Osprey', 10, 'ONC');
